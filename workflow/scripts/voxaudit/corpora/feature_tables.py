"""A user's own features: a table with a row for each recording."""

import math
import unicodedata
from collections.abc import Callable, Collection, Mapping
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

import pandas as pd

from voxaudit.corpora import feature_columns as columns
from voxaudit.corpora.assembly import read_cells
from voxaudit.corpora.feature_exports import read_export
from voxaudit.corpora.files import AUDIO_SUFFIXES
from voxaudit.corpora.model import Problem, TableRows
from voxaudit.corpora.recordings import labels
from voxaudit.errors import InputError, Skipped
from voxaudit.tables.missing import is_missing_code
from voxaudit.tables.people import some
from voxaudit.tables.users import MISSING, column_name, parse_number, place_of

MAIN = "main"  # in the column `corpus`, as is an empty cell
UNDEFINED = ("--undefined--", "undefined", "?")  # Praat's and Weka's missing values
NEVER_FEATURES = dict.fromkeys(["speaker", "path", "file", "index"], columns.ID)
LABEL_WARNING = "a feature may be the label"
MOST_NAMED = 30
SMALLEST_CODE = 99


class FeatureTable(NamedTuple):
    """`recording`, `corpus` and `values` are indexed by the file's row numbers."""

    path: str
    recording: pd.Series
    corpus: pd.Series | None
    values: pd.DataFrame
    ignored: list[str]  # the columns that hold no numbers
    empty: list[str]  # those of the ignored columns that hold nothing
    left_out: Mapping[str, str]  # the columns that are no features, each with what it is

    def rows_of(self, files: pd.Series, corpus: str = MAIN) -> pd.Series:
        """The recording of each row that names one by its ID, or by its audio file.

        `files` has each recording's file, by its ID.
        """
        by_id = {unicodedata.normalize("NFC", name): name for name in files.index}
        endings = files.map(_endings).explode().drop_duplicates(keep=False)
        by_file = dict(zip(endings, endings.index, strict=True))
        own = (
            self.recording if self.corpus is None else self.recording[self.corpus == corpus.lower()]
        )
        # A name with no suffix stands for a file only in a table that uses no IDs.
        bare = not own.isin(by_id).any()

        def recording(cell: str) -> str | None:
            ends = _endings(cell) if bare or _is_audio(cell) else []
            return by_id.get(cell) or next((by_file[end] for end in ends if end in by_file), None)

        return own.map(recording).dropna()


def read_feature_table(
    path: str | Path,
    reason: Callable[[str], str | None] = NEVER_FEATURES.get,
    known: TableRows | None = None,
) -> FeatureTable:
    """Every column of numbers, but for those whose name gives a `reason` to leave it unread."""
    table = _cells(path, known)
    rows = _rows(table, path)
    path = rows.path
    others = table.drop(columns=["recording", "corpus"], errors="ignore")
    left_out = {name: found for name in others if (found := reason(name))}
    numbers = {name: _numbers(others[name], path) for name in others if name not in left_out}
    values = pd.DataFrame({name: v for name, v in numbers.items() if v is not None}, dtype=float)
    _require_features(values, left_out, path)
    _require_one_decimal_mark(others[values.columns].where(values.notna(), "").stack(), path)
    ignored = [name for name in numbers if name not in values]
    empty = [n for n in ignored if others[n].str.lower().isin([*MISSING, *UNDEFINED]).all()]
    return rows._replace(values=values, ignored=ignored, empty=empty, left_out=left_out)


def _cells(path: str | Path, known: TableRows | None) -> pd.DataFrame:
    if known is None:
        return read_export(path)
    cells, names = read_cells(Path(path), known.sheet, known.header), dict(known.rows)
    cells = cells.loc[[*names]].drop(columns="corpus", errors="ignore")
    return cells.assign(recording=pd.Series(names, dtype=str))


def _rows(table: pd.DataFrame, path: str | Path) -> FeatureTable:
    """Whose each row is, with no values yet."""
    place = place_of(table, path)
    if len(blank := table.index[table["recording"] == ""]):
        raise InputError(
            f"{place}, row {blank[0]}: it names no recording; fill it in or remove it."
        )
    corpus = table["corpus"].str.lower().replace("", MAIN) if "corpus" in table else None
    return FeatureTable(place, table["recording"], corpus, table[[]], [], [], {})


def read_for_training(
    path: str | Path,
    manifest: pd.DataFrame,
    files: pd.Series,
    label: str,
    keep: Collection[str],
    known: TableRows | None = None,
    scored: bool = False,
) -> FeatureTable:
    """The table less its IDs, row numbers, labels and the manifest's columns, but for `keep`.

    `manifest` is the main corpus's, as text and by recording, and `files` has its audio files.
    """
    listed, kept = {*map(columns.words, manifest)}, {*map(column_name, keep)}
    others = (known and known.others) or {}

    def reason(name: str) -> str | None:
        return (
            None
            if name in kept
            else others.get(name) or columns.reason_by_name(name, label, listed)
        )

    table = read_feature_table(path, reason, known)
    rows = table.rows_of(files).drop_duplicates()
    doubtful = table.values.drop(columns=[*kept], errors="ignore")
    own = doubtful.loc[rows.index].set_axis(rows.to_numpy())
    if scored:  # a copy of a score is found as a copy of any other column is
        found = columns.reasons_by_content(own, None, manifest)
    else:
        found = columns.reasons_by_content(
            own, labels(manifest, label), manifest.drop(columns=label)
        )
    found |= {
        name: columns.ROW
        for name in doubtful
        if columns.counts_rows(doubtful[name]) or columns.counts_rows(own[name])
    }
    values, left_out = table.values.drop(columns=[*found]), {**table.left_out, **found}
    _require_features(values, left_out, table.path)
    return table._replace(values=values, left_out=left_out)


def _require_features(values: pd.DataFrame, left_out: Mapping[str, str], path: str) -> None:
    if values.empty and left_out:
        raise InputError(f"{path}: it has no features, since {left_out_text(left_out)}.")
    if values.empty:
        raise InputError(f"{path}: it has no column of numbers beside `recording`; add some.")


def left_out_text(left_out: Mapping[str, str]) -> str:
    named = some((f"`{name}` is {what}" for name, what in left_out.items()), MOST_NAMED)
    return f"{named}. To use one as a feature, list it in `keep_columns`"


def _numbers(cells: pd.Series, path: str | Path) -> pd.Series | None:
    """None for a column of text. A word among numbers is refused, and not taken for a gap."""
    values, words = {}, {}
    for row, text in cells.items():
        try:
            values[row] = math.nan if text.lower() in UNDEFINED else parse_number(text)
            if math.isinf(values[row]):
                raise ValueError(text)
        except ValueError:
            words[row] = text
    numbers = pd.Series(values, dtype=float)
    if numbers.count() <= len(words):
        return None
    for row, text in words.items():
        raise InputError(
            f"{path}, row {row}, column {cells.name!r}: {text!r} is not a finite number; "
            "make it one, or leave the cell empty."
        )
    # A smaller code, such as 7 or −1, is too easily a count or a measure.
    large = numbers.abs() >= SMALLEST_CODE
    return numbers.mask(large & is_missing_code(cells, piles=False)) if large.any() else numbers


def _require_one_decimal_mark(cells: pd.Series, path: str | Path) -> None:
    """Beside decimal points, 1,320 is far likelier to mean 1320 than 1.32."""
    rarer = min((cells[cells.str.contains(mark, regex=False)] for mark in ",."), key=len)
    for (row, column), text in rarer.items():
        raise InputError(
            f"{path}, row {row}, column {column!r}: {text!r} has another decimal mark than the "
            "rest of the table; use one mark, and none between thousands."
        )


def _is_audio(cell: str) -> bool:
    return PureWindowsPath(cell).suffix.lower() in AUDIO_SUFFIXES


def _endings(cell: str) -> list[tuple[str, ...]]:
    """A path with no audio suffix, then the same with ever fewer of its folders."""
    file = PureWindowsPath(unicodedata.normalize("NFC", cell))  # it reads both kinds of separator
    parts = (file.with_suffix("") if _is_audio(cell) else file).parts
    return [parts[start:] for start in range(len(parts))]


def row_problems(
    name: str, path: str, files: pd.Series, known: TableRows | None = None
) -> list[Problem]:
    """The main corpus's recordings that have no row, or several."""
    recordings = files.index
    try:
        rows = _rows(_cells(path, known), path).rows_of(files)
    except InputError as error:
        return [Problem("error", "", "", str(error))]
    if rows.empty and len(recordings):
        cause = f"no row names a recording of the corpus, whose IDs look like {recordings[0]!r}"
        return [Problem("error", path, "", cause)]
    twice = rows[rows.duplicated(keep=False)]
    return [
        *(
            Problem("error", path, recording, f"no row in the feature table {name}")
            for recording in recordings[~recordings.isin(rows)]
        ),
        *(
            Problem(
                "error",
                f"{path}, rows {', '.join(map(str, same.index))}",
                str(recording),
                f"repeated in the feature table {name}: keep one row, or if they are of two "
                "corpora, name those in a column `corpus`. From openSMILE, export the functionals",
            )
            for recording, same in twice.groupby(twice, sort=False)
        ),
    ]


def features_of(
    table: FeatureTable, files: pd.Series, corpus: str = MAIN, main: pd.Series | None = None
) -> pd.DataFrame:
    """By recording. `main` has the main corpus's files, where this is an external one."""
    rows = table.rows_of(files, corpus)
    if main is not None and len(rows.index.intersection(table.rows_of(main).index)):
        raise Skipped(
            "its recordings have IDs of the main corpus, so the feature table needs a column "
            "`corpus` to tell their rows apart"
        )
    lacking, repeated = (~files.index.isin(rows)).sum(), rows[rows.duplicated()].nunique()
    if lacking or repeated:
        fault = f"no row for {lacking}" if lacking else f"several rows for {repeated}"
        raise Skipped(f"the feature table has {fault} of its {len(files)} recordings")
    found = table.values.loc[rows.index].set_axis(rows.to_numpy())
    return found.loc[files.index].rename_axis("recording")


def table_warnings(
    name: str,
    table: FeatureTable,
    corpora: Mapping[str, pd.Series],
    truth: pd.Series,
    scored: bool = False,
) -> list[Problem]:
    """`corpora` has the file of every recording found, and `truth` the main corpus's outcome."""
    used = pd.concat([table.rows_of(found, corpus) for corpus, found in corpora.items()]).index
    extra = f"extra row in the feature table {name}: no corpus has this recording"
    problems = [
        Problem("warning", f"{table.path}, row {row}", recording, extra)
        for row, recording in table.recording.drop(used).items()
    ]
    rows = table.rows_of(corpora[MAIN])
    rows = rows[rows.isin(truth.index)]
    values = table.values.loc[rows.index].set_axis(rows.to_numpy())
    does = (
        "follows the score very closely" if scored else "tells the classes apart almost perfectly"
    )
    suspect = columns.tells_score if scored else columns.tells_label
    remarks = [
        f"{LABEL_WARNING}: the column `{column}` of {name} {does}. If it was made from the label, "
        "take it out of the table"
        for column, cells in values.items()
        if suspect(cells, truth)
    ]
    if table.left_out:
        remarks.append(f"left out of the features {name}: {left_out_text(table.left_out)}")
    if gaps := values.isna().sum(axis=None):
        remarks.append(
            f"{gaps} of the {values.size} values in the feature table {name} are missing, and each "
            "gets its column's median in the training speakers"
        )
    problems += [Problem("warning", table.path, "", remark) for remark in remarks]
    if table.ignored:
        cause = f"these columns of {name} hold no numbers: {some(table.ignored, MOST_NAMED)}"
        problems.append(Problem("note", table.path, "", cause))
    return problems
