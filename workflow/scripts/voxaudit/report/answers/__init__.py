"""The wording of the answers that both studies share."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import pandas as pd

from voxaudit.report.answers.gaps import enough, gap_in_words, with_causes
from voxaudit.report.cells import estimate
from voxaudit.report.names import counted, group_title, listed, people, title
from voxaudit.report.output import quoted
from voxaudit.report.results import Results
from voxaudit.stats.verdicts import FOUND, MIN_TO_TELL, NOT_FOUND, TOO_FEW
from voxaudit.tables.columns import of_model

MAX_MARKS = 4
TRAITS_ALONE = "Guessing from gender, label and site would give"
MOST_GROUPS = 2  # in a verdict
FAILINGS = {
    "sensitivity": "misses more {0} among {group}",
    "specificity": "wrongly flags more {1} among {group}",
    "uar": "is less accurate for {group}",
    "auc": "tells {0} from {1} less well among {group}",
}
NONE_DETECTED = "No gap was detected, which does not show that there is none."
TOO_FEW_TO_TELL = "There are too few speakers to tell."
ONLY_WITHHELD = "A gap was found, which this copy withholds."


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
    limits: list[str] = field(default_factory=list)  # the first answer's: how far to trust them all


def mark(name: str, row: pd.Series, chance: float | None = None) -> Mark:
    text = format(row["value"], ".2f" if row.get("metric") == "auc" else ".0%")
    return Mark(name, text, row["value"], row["low"], row["high"], chance)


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


def no_model(overall: pd.DataFrame) -> Answer:
    """`overall` is the headline's performance, by metric."""
    return replace(NO_MODEL, marks=[mark("everyone", overall.loc["uar"], 0.5)], scale="UAR")


def gaps_answer(gaps: pd.DataFrame, label: str = "") -> Answer:
    """What one family of gaps shows, and what it could have missed."""
    found = gaps[gaps["verdict"] == FOUND].sort_values("p_holm", kind="stable")
    others = gaps[~gaps["attribute"].isin(found["attribute"])]
    details = [gap_in_words(row, label) for row in found.to_dict("records")]
    details += [_none_found(title(str(name)), rows) for name, rows in others.groupby("attribute")]
    needed = [enough(gaps)] if "n_needed" in gaps and (gaps["verdict"] == TOO_FEW).any() else []
    if len(found):
        return Answer(f"It {failings(found, label)}.", details + needed)
    if (gaps["verdict"] == TOO_FEW).all():
        first = f"Each comparison has a group with under {MIN_TO_TELL} speakers of a class."
        return Answer(TOO_FEW_TO_TELL, [" ".join([first, *needed])])
    if len(details) > 1:
        details.insert(0, _none_found(listed(map(title, gaps["attribute"].unique())), gaps))
    return Answer(NONE_DETECTED, details + needed)


def failings(found: pd.DataFrame, label: str) -> str:
    """Such as `misses more patients among women`. Each group is named for its surest gap."""
    found = found.assign(group=found["group_a"].where(found["gap"] < 0, found["group_b"]))
    each = [
        FAILINGS[row.metric].format(*people(label), group=group_title(row.attribute, row.group))
        for row in found.sort_values("p_holm", kind="stable")
        .drop_duplicates(["attribute", "group"])
        .itertuples()
    ]
    more = len(each) - MOST_GROUPS
    others = f". It also does worse for {counted(more, 'other group')}" * (more > 0)
    return ", and ".join(each[:MOST_GROUPS]) + others


def _none_found(by: str, gaps: pd.DataFrame) -> str:
    told = gaps["detectable_holm"][gaps["verdict"] == NOT_FOUND].dropna()
    if (few := (gaps["verdict"] == TOO_FEW).sum()) == len(gaps):
        return f"There are too few speakers to compare by {by}."
    text = f"Comparing by {by} found no gap"
    if len(told):
        text += f", but one of up to {100 * told.max():.0f} points could have been missed"
    return f"{text}." + f" In {few} of {len(gaps)} comparisons, a group is too small." * bool(few)


def for_whom(results: Results, model: pd.Series) -> Answer:
    if results.lacks("gaps"):
        return with_withheld_gaps(WITHHELD, results, any_shown=False)
    gaps = results.table("gaps")
    any_shown = len(gaps) > 0 and FOUND in set(of_model(gaps, model)["verdict"])
    return with_withheld_gaps(_for_whom_shown(results, model), results, any_shown)


def with_withheld_gaps(answer: Answer, results: Results, any_shown: bool) -> Answer:
    """What an archive's copy adds. `any_shown` is whether it still shows a gap that was found."""
    if "gaps" not in results.withheld and not results.withheld_gaps:
        return answer
    verdict, (first, *details) = answer.verdict, answer.details
    if not results.lacks("gaps"):
        first += " Some groups are withheld from this copy."
    if results.withheld_gaps:
        first += f" What is withheld includes {counted(results.withheld_gaps, 'found gap')}."
        if not any_shown and "gaps" in results.withheld:
            verdict = ONLY_WITHHELD
    return replace(answer, verdict=verdict, details=[first, *details])


def _for_whom_shown(results: Results, model: pd.Series) -> Answer:
    if (gaps := results.table("gaps")).empty:
        return Answer("Cannot be said.", ["The corpus has no subgroups to compare."])
    gaps = of_model(gaps, model)
    answer = gaps_answer(gaps, results.label)
    diagnoses = results.table("diagnosis")
    causes = [] if diagnoses.empty else with_causes(of_model(diagnoses, model))
    details = [
        f"For the gap between {group_title(row.attribute, row.group_a)} and "
        f"{group_title(row.attribute, row.group_b)}, the cause is {cause}."
        for row, cause in causes
    ]
    unnamed = results.table("gaps_by_severity").empty and not results.lacks("gaps_by_severity")
    if unnamed and any("milder" in text for text in details):
        details.append("To tell, name a column with “severity” in a config, or with --severity.")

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
        return Answer("Not tested.", [f"The attack {quoted(probe['skipped'])}."])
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
    verdict = "No leak is shown, which is no proof of privacy."
    if "linear_probe" in leaks:
        verdict = "Yes, the speaker can be identified."
    elif others := [name for attack, name in OTHER_IDENTITY_ATTACKS.items() if attack in leaks]:
        verdict = f"Yes, to {' and '.join(others)}."
        if "verification" in leaks:  # the first screen gets the sentence that shows it
            details[:2] = details[1::-1]
    elif "gender" in leaks:
        verdict = "It gives away their gender, but is not shown to give away who they are."
    marks = [mark("who speaks", probe, probe["gender_alone"])]
    marks += [mark("their gender", gender, 0.5)] if gender["verdict"] != "skipped" else []
    return Answer(verdict, details, marks, "How often an attacker is right")
