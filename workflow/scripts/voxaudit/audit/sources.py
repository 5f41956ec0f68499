"""The user's feature tables and external corpora: joining them, and what `check` says of them."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import pandas as pd

from voxaudit.audio.source import Source
from voxaudit.corpora.differences import difference_table, early_warnings
from voxaudit.corpora.feature_tables import (
    MAIN,
    FeatureTable,
    features_of,
    left_out_text,
    read_feature_table,
    read_for_training,
    table_warnings,
)
from voxaudit.corpora.model import Problem, TableRows
from voxaudit.corpora.overlap import Side, overlap
from voxaudit.corpora.problems import problem_table
from voxaudit.corpora.recordings import labels, scores
from voxaudit.errors import InputError, Skipped
from voxaudit.progress import log
from voxaudit.tables import read_json, read_table
from voxaudit.tables.people import some
from voxaudit.tables.users import column_name

Table: TypeAlias = pd.DataFrame
MOST_FEATURES_NAMED = 150


def _files(corpus: Mapping[str, Any]) -> pd.Series:
    files = {name: Source(**audio["source"]).file for name, audio in corpus["audio"].items()}
    return pd.Series(files or corpus.get("names", {}))


def _known(corpus: Mapping[str, Any], name: str) -> TableRows | None:
    known = corpus.get("tables", {}).get(name)
    return TableRows(*known) if known else None


def read_tables(
    paths: Mapping[str, str],
    keep: Sequence[str],
    corpus: Mapping[str, Any],
    listed: Table,
    label: str,
) -> dict[str, FeatureTable]:
    """The main corpus alone decides which columns are features."""
    manifest, scored = listed.drop(columns="seconds").astype("str"), corpus.get("scored", False)
    return {
        name: read_for_training(
            path, manifest, _files(corpus), label, keep, _known(corpus, name), scored
        )
        for name, path in paths.items()
    }


def table_features(
    tables: Mapping[str, FeatureTable],
    name: str,
    corpus: Mapping[str, Any],
    corpus_name: str = "main",
    main: Mapping[str, Any] | None = None,
    shared: Table | None = None,
) -> Table:
    """An external corpus has a `main` one, and needs no rows for what is `shared` with it."""
    table, files = tables[name], _files(corpus)
    if main is None or shared is None:
        if table.left_out:
            log.warning("Left out of the features %s: %s.", name, left_out_text(table.left_out))
        return features_of(table, files, corpus_name)
    files = files.drop(shared["recording"])
    if (own := _own_table(table, name, corpus)) is not None:
        return features_of(own, files, corpus_name)
    if _known(main, name):
        raise Skipped("it has no features; name its table in its own `feature_tables`")
    return features_of(table, files, corpus_name, _files(main))


def _own_table(main: FeatureTable, name: str, corpus: Mapping[str, Any]) -> FeatureTable | None:
    """An external corpus's, with the main one's columns. None if its rows are in the main one."""
    path, known = corpus.get("feature_tables", {}).get(name), _known(corpus, name)
    if path is None or (known is None and main.path.partition(", sheet")[0] == path):
        return None
    needed = list(main.values)
    try:
        table = read_feature_table(path, lambda n: None if n in needed else "not needed", known)
    except InputError as error:
        raise Skipped(f"its table for {name} cannot be read") from error
    if lacking := [column for column in needed if column not in table.values]:
        raise Skipped(f"its table for {name} has no numbers under {some(lacking)}")
    return table._replace(values=table.values[needed])


def table_problems(
    tables: Mapping[str, FeatureTable],
    keep_columns: Sequence[str],
    found: Mapping[str, Mapping[str, str]],
    listed: Table,
    label: str,
) -> Table:
    """`found` has two files for each corpus. A left-out recording's row is not extra."""
    used = {column for table in tables.values() for column in table.values}
    if absent := [name for name in keep_columns if column_name(name) not in used]:
        raise InputError(
            f"config: audit.keep_columns: no feature table has numbers under `{absent[0]}`."
        )
    corpora, main = {}, read_json(found[MAIN]["corpus"])
    for name, files in found.items():
        left_out = read_table(files["excluded"])["recording"].dropna()
        corpora[name] = pd.concat([_files(read_json(files["corpus"])), left_out.set_axis(left_out)])
    problems: list[Problem] = []
    scored = main.get("scored", False)
    truth = (scores if scored else labels)(listed, label)
    for name, table in tables.items():
        known = _known(main, name)
        # Reading the corpus has said which rows of such a table it does not use.
        own = (
            {MAIN: table.recording.set_axis(table.recording).drop_duplicates()}
            if known
            else corpora
        )
        problems += table_warnings(name, table, own, truth, scored)
        if known and known.others is not None:
            cause = (
                f"the feature table {name} is the manifest itself, so these count as features: "
                f"{some(table.values, MOST_FEATURES_NAMED)}. Name any that is "
                "no measure of the voice under `confounds` or `symptoms`"
            )
            problems.append(Problem("warning", table.path, "", cause))
    return problem_table(problems)


def external_problems(
    ours: Side, theirs: Side, tables: Mapping[str, FeatureTable], corpus_name: str
) -> Table:
    problems, shared = early_warnings(difference_table(ours, theirs)), overlap(ours, theirs)[0]
    files = _files(theirs).drop(shared["recording"])
    for name, table in tables.items():
        path = theirs.get("feature_tables", {}).get(name, table.path)
        try:
            table_features(tables, name, theirs, corpus_name, ours, shared)
        except Skipped as reason:
            cause = f"{reason}, so this corpus cannot be tested if the headline picks {name}"
            # The report shows a cause, and so only the place may quote the table.
            problems.append(Problem("warning", str(reason.__cause__ or path), "", cause))
            if path != table.path or _known(ours, name):
                continue
            rows = table.rows_of(files, corpus_name)
            counts = rows.value_counts().reindex(files.index, fill_value=0)
            problems += [
                Problem("warning", path, recording, "several rows" if count else "no row")
                for recording, count in counts[(counts != 1) & counts.any()].items()
            ]
    return problem_table(problems)
