"""A subgroup audit in plain sentences."""

import textwrap
from collections.abc import Sequence
from typing import Any

import pandas as pd

from voxaudit.report.cells import p_is
from voxaudit.report.names import METRIC_NAMES, group_title, pair_name, people
from voxaudit.report.output import number
from voxaudit.stats import diagnosis
from voxaudit.stats.gaps import GAP_THAT_MATTERS
from voxaudit.stats.verdicts import FOUND, MIN_TO_TELL, NOT_FOUND, TOO_FEW

CAUSES = {
    diagnosis.REPRESENTATION: "a representation problem: AUC differs at equal severity too",
    diagnosis.UNCHECKED: (
        "not known: AUC differs, so no threshold mends it, but one group's patients may just be "
        "milder"
    ),
    diagnosis.CASE_MIX: "possibly case mix: the gap is not shown at equal severity",
    diagnosis.THRESHOLD: "a threshold problem: the rates differ, and AUC is shown to be alike",
    diagnosis.THRESHOLD_AT_LEAST: "a shifted threshold, though AUC may differ as well",
    diagnosis.UNDETERMINED: "threshold or representation: these data cannot tell which",
}
MAX_LISTED = 12
WIDTH = 100


def summarise(
    gaps: pd.DataFrame, overall: pd.DataFrame, diagnoses: pd.DataFrame, calibration: pd.DataFrame
) -> str:
    """Plain text from `gap_table`, `performance_table`, `diagnosis_table`, `calibration_table`."""
    sections = [
        _overall(overall),
        _found(gaps),
        _causes(diagnoses),
        _not_found(gaps),
        _too_few(gaps),
        _miscalibrated(calibration),
        _missing(gaps),
    ]
    return "\n\n".join(filter(None, sections))


def _worse_first(row: dict) -> tuple[list, list, list, list[float]]:
    """The groups, values and sizes in a row of a `gap_table`, and its gap and limits in points."""
    worse, better, sign = ("a", "b", -1) if row["gap"] < 0 else ("b", "a", 1)
    name, value, n = (
        [row[f"{field}_{side}"] for side in (worse, better)] for field in ("group", "value", "n")
    )
    limits = sorted([100 * sign * row["low"], 100 * sign * row["high"]])
    return name, value, n, [100 * abs(row["gap"]), *limits]


def gap_sentence(row: dict) -> str:
    """For a list in the terminal."""
    name, value, n, (gap, low, high) = _worse_first(row)
    who = {"sensitivity": "positives", "specificity": "negatives"}.get(row["metric"], "speakers")
    test = f"{'primary contrast, ' * (row['family'] == 'primary')}Holm p = {row['p_holm']:.2g}"
    return (
        f"{row['attribute']}: {METRIC_NAMES[row['metric']]} is {value[0]:.1%} for {name[0]} "
        f"({n[0]} {who}) and {value[1]:.1%} for {name[1]} ({n[1]} {who}), a gap of "
        f"{gap:.1f} points ({low:.1f} to {high:.1f}; {test})"
    )


def gap_in_words(row: dict, label: str) -> str:
    """For the report."""
    names, values, sizes, (_, low, high) = _worse_first(row)
    who = dict(zip(("sensitivity", "specificity"), people(label), strict=True))
    form = ".2f" if row["metric"] == "auc" else ".0%"
    sides = (
        f"{value:{form}} for {group_title(row['attribute'], name)} "
        f"({n} {who.get(row['metric'], 'speakers')})"
        for name, value, n in zip(names, values, sizes, strict=True)
    )
    test = "in the primary contrast" if row["family"] == "primary" else "after correction"
    return (
        f"Its {METRIC_NAMES[row['metric']]} is {' and '.join(sides)}. The gap's 95% interval is "
        f"{number(low, 0)} to {number(high, 0)} points ({p_is(row['p_holm'])} {test})."
    )


def _section(heading: str, items: Sequence[str]) -> str:
    listed = list(items[:MAX_LISTED])
    if len(items) > MAX_LISTED:
        listed.append(f"and {len(items) - MAX_LISTED} more")
    bullets = [
        textwrap.fill(item, WIDTH, initial_indent="- ", subsequent_indent="  ") for item in listed
    ]
    return "\n".join([textwrap.fill(heading, WIDTH), *bullets]) if items else ""


def _overall(overall: pd.DataFrame) -> str:
    uar = overall.set_index("metric").loc["uar"]
    heading = f"Over {uar['n']} speakers, with 95% intervals, the model does better than chance:"
    if not uar["above_chance"]:
        heading = (
            f"Over {uar['n']} speakers, with 95% intervals, the model is not shown to do better "
            "than chance, so any gap below is a gap between guesses:"
        )
    items = [
        f"{METRIC_NAMES[row.metric]} {row.value:.1%} ({row.low:.1%} to {row.high:.1%})"
        for row in overall.itertuples()
    ]
    return _section(heading, items)


def _found(gaps: pd.DataFrame) -> str:
    found = gaps[gaps["verdict"] == FOUND].sort_values("p_holm", kind="stable")
    tests = gaps["p"].notna().sum()
    if not tests:
        return "No gap could be tested."
    if found.empty:
        return f"No gap was found in {tests} tests. That does not show that there is none."
    heading = f"Gaps found, in {len(found)} of {tests} tests, after Holm's correction:"
    return _section(heading, [gap_sentence(row) for row in found.to_dict("records")])


def with_causes(diagnoses: pd.DataFrame) -> list[tuple[Any, str]]:
    """The pairs of groups that have a gap, each with what can be said of its cause."""
    unchecked = diagnoses["diagnosis"].replace(diagnosis.REPRESENTATION, diagnosis.UNCHECKED)
    pairs = zip(diagnoses.itertuples(), diagnoses.get("cause", unchecked), strict=True)
    return [(row, CAUSES[cause]) for row, cause in pairs if cause in CAUSES]


def enough(gaps: pd.DataFrame) -> str:
    """For the gaps that are too few to tell."""
    needed = gaps["n_needed"][gaps["verdict"] == TOO_FEW].max()
    return (
        f"About {needed} speakers of each class in each group would be enough to find a gap of "
        f"{100 * GAP_THAT_MATTERS:.0f} points."
    )


def _causes(diagnoses: pd.DataFrame) -> str:
    items = [
        f"{row.attribute} ({pair_name(row.group_a, row.group_b)}): {cause}"
        for row, cause in with_causes(diagnoses)
    ]
    return _section("Their cause:", items)


def _by_pair(gaps: pd.DataFrame, verdict: str, details: pd.Series) -> list[str]:
    rows = gaps.assign(details=details)[gaps["verdict"] == verdict]
    return [
        f"{attribute} ({pair_name(a, b)}): {', '.join(pair['details'])}"
        for (attribute, a, b), pair in rows.groupby(diagnosis.PAIR, sort=False)
    ]


def _not_found(gaps: pd.DataFrame) -> str:
    sizes = (100 * gaps["detectable_holm"]).map(" {:.0f}".format)
    items = _by_pair(gaps, NOT_FOUND, gaps["metric"].map(METRIC_NAMES) + sizes)
    return _section("No gap detected, but one under this many points could be missed:", items)


def _too_few(gaps: pd.DataFrame) -> str:
    items = _by_pair(gaps, TOO_FEW, gaps["metric"].map(METRIC_NAMES))
    heading = f"Too few to tell, with under {MIN_TO_TELL} patients or controls in a group:"
    needed = f"\n{textwrap.fill(enough(gaps), WIDTH)}" if items and "n_needed" in gaps else ""
    return _section(heading, items) + needed


def _miscalibrated(calibration: pd.DataFrame) -> str:
    items = [
        f"{row.attribute} ({row.group}): {row.predicted:.1%} predicted, {row.observed:.1%} "
        f"observed ({row.low:.1%} to {row.high:.1%})"
        for row in calibration.itertuples()
        if not row.low <= row.predicted <= row.high
    ]
    heading = "If the scores are probabilities, they are off here (uncorrected for multiplicity):"
    return _section(heading, items)


def _missing(gaps: pd.DataFrame) -> str:
    counts = gaps.groupby("attribute", sort=False)["n_missing"].first()
    items = [f"{attribute}: {count}" for attribute, count in counts.items() if count]
    return _section("Speakers with rows left out for an empty or NA value:", items)
