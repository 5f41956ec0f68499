"""What an external corpus shares with the main one, and where its recordings are unlike it."""

from collections.abc import Iterator

import pandas as pd

from voxaudit.audio.profile import UNLIKE
from voxaudit.corpora.formats import FORMATS
from voxaudit.corpora.model import Problem
from voxaudit.corpora.overlap import SAME_ID, Side, overlap

SPEAKERS, AUDIO, ORIGIN = "shared speakers", "shared audio", "origin"
NAMESAKES, BANDWIDTH, LENGTH, TASK = "other people's IDs", "bandwidth", "length", "task"
OVERLAPS = (SPEAKERS, AUDIO, ORIGIN)
COLUMNS = ["aspect", "main", "external", "warned", "finding"]
UNKNOWN = "not given"
MOST_TASKS = 5


def difference_table(main: Side, theirs: Side) -> pd.DataFrame:
    rows = [*_overlaps(main, theirs), _tasks(main, theirs)]
    if "profile" in main:
        for aspect, column, unit in (
            (BANDWIDTH, "bandwidth", "{:,.0f} Hz"),
            (LENGTH, "seconds", "{:.1f} s"),
        ):
            medians = [each["profile"][column].median() for each in (main, theirs)]
            ours, own = map(unit.format, medians)
            finding = f"its median {aspect} is {own}, and the main corpus's {ours}"
            rows.append((aspect, ours, own, max(medians) > UNLIKE[column] * min(medians), finding))
    table = pd.DataFrame(rows, columns=COLUMNS)
    return table.assign(finding=table["finding"].where(table["warned"]))


def early_warnings(table: pd.DataFrame) -> list[Problem]:
    """For `check`, which decodes nothing."""
    return [Problem("warning", "", "", text) for text in table["finding"].dropna()]


def _overlaps(main: Side, theirs: Side) -> Iterator[tuple]:
    left_out, copies, namesakes = overlap(main, theirs)
    shared, speakers = left_out["speaker"].nunique(), len(set(theirs["recordings"]["speaker"]))
    finding = f"{shared} of its {speakers} speakers are in the main corpus too, and are left out"
    if (left_out["reason"] == SAME_ID).any() and theirs.get("same_ids") is None:
        finding += ". If its IDs only happen to equal the main corpus's, set `same_ids: false`"
    yield SPEAKERS, "", str(shared), shared > 0, finding

    finding = f"{copies} of its recordings are in the main corpus too, and are left out"
    if copies or (main["audio"] and theirs["audio"]):
        yield AUDIO, "", str(copies), copies > 0, finding

    if namesakes and theirs.get("same_ids") is None:
        finding = (
            f"{namesakes} of its speakers have an ID of the main corpus. Gender or age differs too "
            "often for the same people, so they are kept. `same_ids: true` would leave them out"
        )
        yield NAMESAKES, "", str(namesakes), True, finding

    first, second = (FORMATS[each["format"]].origin for each in (main, theirs))
    finding = f"both corpora come from {first}, so they can share speakers under other IDs"
    yield ORIGIN, first or UNKNOWN, second or UNKNOWN, bool(first) and first == second, finding


def _tasks(main: Side, theirs: Side) -> tuple:
    def named(corpus: Side) -> str:
        cells = corpus["recordings"].get("task") or [FORMATS[corpus["format"]].task]
        tasks = sorted({str(cell).lower() for cell in cells if cell})
        return f"{len(tasks)} tasks" if len(tasks) > MOST_TASKS else ", ".join(tasks) or UNKNOWN

    ours, own = named(main), named(theirs)
    differs = ours != own and UNKNOWN not in (ours, own)
    return TASK, ours, own, differs, f"its task is {own}, and the main corpus's is {ours}"
