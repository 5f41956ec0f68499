"""The wording of the three answers that both studies share."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import pandas as pd

from voxaudit.report.answers.cautions import Caution
from voxaudit.report.answers.gaps import enough, gap_sentence, with_causes
from voxaudit.report.cells import estimate
from voxaudit.report.names import title
from voxaudit.report.results import Results
from voxaudit.stats.verdicts import FOUND, MIN_TO_TELL, NOT_FOUND, TOO_FEW
from voxaudit.tables.columns import of_model

MAX_MARKS = 4
TRAITS_ALONE = "Gender, label and site alone would give"
DOES_WORSE = "It does worse for"


class Mark(NamedTuple):
    """A line of an answer's picture, on a scale from 0 to 1."""

    name: str
    text: str
    value: float
    low: float
    high: float
    chance: float | None = None


@dataclass(frozen=True)
class Answer:
    verdict: str  # a few words
    details: list[str]  # the first stands on the first screen, and the others below it
    marks: list[Mark] = field(default_factory=list)
    scale: str = ""  # what the marks measure


def mark(name: str, row: pd.Series, chance: float | None = None) -> Mark:
    return Mark(name, f"{row['value']:.0%}", row["value"], row["low"], row["high"], chance)


OTHER_IDENTITY_ATTACKS = {
    "nonlinear_probe": "a non-linear attacker",
    "verification": "an attacker who matches two samples",
}
NO_MODEL = Answer(
    "Cannot be said.",
    [
        "The model's yes-or-no decisions are not shown to beat chance, so a difference between "
        "groups would be a difference between guesses."
    ],
)
WITHHELD = Answer("Withheld.", ["It would give a small group of speakers away."])


def works(above_chance: bool, warnings: Sequence[Caution], details: list[str]) -> Answer:
    """Against chance alone. The report's own first answer is `verdict.beyond_confounds`."""
    if not above_chance:
        return Answer("Not shown.", details)
    if any(warning.rivals for warning in warnings):
        return Answer("Better than chance, but a shortcut rivals it.", details)
    return Answer("Yes, better than chance on this corpus.", details)


def no_model(overall: pd.DataFrame) -> Answer:
    """`overall` is the headline's performance, by metric."""
    return replace(NO_MODEL, marks=[mark("everyone", overall.loc["uar"], 0.5)], scale="UAR")


def gaps_answer(gaps: pd.DataFrame) -> Answer:
    """What one family of gaps shows, and what it could have missed."""
    gaps = gaps.assign(attribute=gaps["attribute"].map(title))
    found = gaps[gaps["verdict"] == FOUND].sort_values("p_holm", kind="stable")
    details = [f"By {gap_sentence(row)}." for row in found.to_dict("records")]
    for attribute, rows in gaps[~gaps["attribute"].isin(found["attribute"])].groupby("attribute"):
        told = rows["detectable_holm"][rows["verdict"] == NOT_FOUND].dropna()
        few = (rows["verdict"] == TOO_FEW).sum()
        parts = [f"too few to tell in {few} of {len(rows)} comparisons"] if few else []
        if len(told):
            parts.insert(0, f"none detected, but a gap of {100 * told.max():.0f} points can hide")
        details.append(f"By {attribute}: {'; '.join(parts) or 'none detected'}.")
    if found.empty:
        details = [" ".join(details)]
    needed = [enough(gaps)] if "n_needed" in gaps and (gaps["verdict"] == TOO_FEW).any() else []
    if len(found):
        worse = found["group_a"].where(found["gap"] < 0, found["group_b"])
        groups = found["attribute"] + ": " + worse + ", in " + found["metric"].map(title)
        once = groups[~(found["attribute"] + worse).duplicated()]
        more = f"; and {len(once) - 2} more" if len(once) > 2 else ""
        return Answer(f"{DOES_WORSE} {'; '.join(once[:2])}{more}.", details + needed)
    if (gaps["verdict"] == TOO_FEW).all():
        first = f"Each comparison has a group with under {MIN_TO_TELL} speakers of a class."
        return Answer("Too few to tell.", [" ".join([first, *needed])])
    return Answer("No gap was detected, which does not show that there is none.", details + needed)


def for_whom(results: Results, model: pd.Series) -> Answer:
    answer = WITHHELD if results.lacks("gaps") else _for_whom_shown(results, model)
    if "gaps" not in results.withheld and not results.withheld_gaps:
        return answer
    verdict, (first, *details) = answer.verdict, answer.details
    if not results.lacks("gaps"):
        first += " Some groups are withheld from this copy."
    if results.withheld_gaps:
        first += f" Gaps that were found among those withheld: {results.withheld_gaps}."
        if not verdict.startswith(DOES_WORSE) and "gaps" in results.withheld:
            verdict = "A gap was found, which this copy withholds."
    return replace(answer, verdict=verdict, details=[first, *details])


def _for_whom_shown(results: Results, model: pd.Series) -> Answer:
    if (gaps := results.table("gaps")).empty:
        return Answer("Cannot be said.", ["The corpus has no subgroups to compare."])
    gaps = of_model(gaps, model)
    answer = gaps_answer(gaps)
    diagnoses = results.table("diagnosis")
    causes = [] if diagnoses.empty else with_causes(of_model(diagnoses, model))
    details = [
        f"For the gap by {title(row.attribute)} ({row.group_a} against {row.group_b}), the cause "
        f"is {cause}."
        for row, cause in causes
    ]
    unnamed = results.table("gaps_by_severity").empty and not results.lacks("gaps_by_severity")
    if unnamed and any("milder" in text for text in details):
        details.append("To tell, name a column with `severity` in a config, or with --severity.")

    # The picture shows the attribute and the metric with the strongest evidence of a gap.
    shown = gaps.sort_values("p", kind="stable").iloc[0]
    groups = of_model(results.table("subgroups"), model).dropna(subset="value")
    groups = groups[(groups[["attribute", "metric"]] == shown[["attribute", "metric"]]).all(axis=1)]
    if len(groups) > MAX_MARKS:
        groups = groups[groups["group"].isin(shown[["group_a", "group_b"]])]
    marks = [mark(row["group"], row) for _, row in groups.iterrows()]
    scale = f"{title(shown['metric'])} by {title(shown['attribute'])}"
    return Answer(answer.verdict, answer.details + details, marks, scale[0].upper() + scale[1:])


def leak_answer(attacks: pd.DataFrame, source: str) -> Answer:
    """`attacks` is an attack table, indexed by attack."""
    probe, details = attacks.loc["linear_probe"], []
    if probe["verdict"] == "skipped":
        return Answer("Not tested.", [f"The speaker probe {probe['skipped']}."])
    details.append(
        f"{source}, an attacker names the right one of {probe['speakers']} speakers in "
        f"{estimate(probe)} of trials. {TRAITS_ALONE} {probe['gender_alone']:.1%}."
    )
    if (matching := attacks.loc["verification"])["verdict"] != "skipped":
        details.append(
            f"An attacker who says whether two samples are of one unseen speaker errs in "
            f"{estimate(matching)} of trials. "
            f"{TRAITS_ALONE} {matching['gender_alone']:.0%}."
        )
    if (gender := attacks.loc["gender"])["verdict"] != "skipped":
        details.append(f"Gender is inferred with a UAR of {estimate(gender)}. Chance is 50%.")
    if probe["shared_recording"]:
        details.append(
            f"For {probe['shared_recording']} speakers the attacker holds other parts of the same "
            "recording, so the room and the microphone help too."
        )
    leaks = attacks.index[attacks["verdict"] == "leaks"]
    verdict = "Not shown, which is no proof of privacy."
    if "linear_probe" in leaks:
        verdict = "Yes."
    elif others := [name for attack, name in OTHER_IDENTITY_ATTACKS.items() if attack in leaks]:
        verdict = f"Yes, to {' and '.join(others)}."
        if "verification" in leaks:  # the first screen gets the sentence that shows it
            details[:2] = details[1::-1]
    elif "gender" in leaks:
        verdict = "Their gender, yes. Their identity is not shown to leak."
    marks = [mark("who speaks", probe, probe["gender_alone"])]
    marks += [mark("their gender", gender, 0.5)] if gender["verdict"] != "skipped" else []
    return Answer(verdict, details, marks, "How often an attacker is right")
