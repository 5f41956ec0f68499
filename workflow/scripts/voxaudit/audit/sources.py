"""The user's feature tables and external corpora: joining them, and what `check` says of them."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import pandas as pd

from voxaudit.audio.source import Source
from voxaudit.corpora.differences import difference_table, early_warnings
from voxaudit.corpora.feature_columns import words
from voxaudit.corpora.feature_tables import (
    MOST_NAMED,
    FeatureTable,
    features_of,
    left_out_text,
    read_for_training,
    table_warnings,
)
from voxaudit.corpora.formats import COLUMNS
from voxaudit.corpora.model import Problem
from voxaudit.corpora.overlap import Side, overlap
from voxaudit.corpora.problems import problem_table
from voxaudit.corpora.recordings import labels
from voxaudit.corpora.roles import PLACES
from voxaudit.errors import InputError, Skipped
from voxaudit.progress import log
from voxaudit.tables import read_json, read_table
from voxaudit.tables.people import some
from voxaudit.tables.users import column_name

Table: TypeAlias = pd.DataFrame


def _files(corpus: Mapping[str, Any]) -> pd.Series:
    return pd.Series(
        {name: Source(**audio["source"]).file for name, audio in corpus["audio"].items()}
    )


def read_tables(
    paths: Mapping[str, str],
    roles: Mapping[str, Sequence[str]],
    keep: Sequence[str],
    corpus: Mapping[str, Any],
    listed: Table,
    label: str,
) -> dict[str, FeatureTable]:
    """The main corpus alone decides which columns are features.

    A table in `roles` is the manifest itself. Only the columns named there, and those that have a
    meaning for us, then count as the manifest's.
    """
    tables = {}
    for name, path in paths.items():
        manifest = listed.drop(columns="seconds").astype("str")
        if name in roles:
            named = {*map(words, [*COLUMNS, label, *roles[name]])}
            manifest = manifest[[n for n in manifest if words(n) in named or PLACES.fullmatch(n)]]
        tables[name] = read_for_training(path, manifest, _files(corpus), label, keep)
    return tables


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
    return features_of(table, files.drop(shared["recording"]), corpus_name, _files(main))


def table_problems(
    tables: Mapping[str, FeatureTable],
    column_roles: Mapping[str, Sequence[str]],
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
    corpora = {}
    for name, files in found.items():
        left_out = read_table(files["excluded"])["recording"].dropna()
        corpora[name] = pd.concat([_files(read_json(files["corpus"])), left_out.set_axis(left_out)])
    problems: list[Problem] = []
    for name, table in tables.items():
        problems += table_warnings(name, table, corpora, labels(listed, label))
        if name in column_roles:
            cause = (
                f"the feature table {name} is the manifest itself, so these count as features: "
                f"{some(table.values, MOST_NAMED)}. Name any clinical score under `confounds` or "
                "`severity`, or keep the features in a table of their own"
            )
            problems.append(Problem("warning", table.path, "", cause))
    return problem_table(problems)


def external_problems(
    ours: Side, theirs: Side, tables: Mapping[str, FeatureTable], corpus_name: str
) -> Table:
    problems, shared = early_warnings(difference_table(ours, theirs)), overlap(ours, theirs)[0]
    files = _files(theirs).drop(shared["recording"])
    for name, table in tables.items():
        path = table.path
        try:
            table_features(tables, name, theirs, corpus_name, ours, shared)
        except Skipped as reason:
            cause = f"{reason}, so this corpus cannot be tested if the headline picks {name}"
            problems.append(Problem("warning", path, "", cause))
            rows = table.rows_of(files, corpus_name)
            counts = rows.value_counts().reindex(files.index, fill_value=0)
            problems += [
                Problem("warning", path, recording, "several rows" if count else "no row")
                for recording, count in counts[(counts != 1) & counts.any()].items()
            ]
    return problem_table(problems)
