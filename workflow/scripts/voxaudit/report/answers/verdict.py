"""The first answer: does the headline model work beyond the confounds?"""

import shlex

import pandas as pd
import yaml

from voxaudit.corpora.confounds import TOO_MANY
from voxaudit.report.answers import Answer, Mark
from voxaudit.report.answers.limits import beside_the_verdict, reservations
from voxaudit.report.catalogue import TABLE
from voxaudit.report.cells import auc_estimate, difference, estimate
from voxaudit.report.names import listed, people, title
from voxaudit.report.results import Results
from voxaudit.stats.adjusted import LARGE_PART, RECORDING
from voxaudit.stats.unnamed import ALONE
from voxaudit.stats.verdicts import (
    HOLDS,
    HOLDS_IN_PART,
    INSEPARABLE,
    MIN_TO_TELL,
    NOT_SHOWN,
    UNDECIDED,
    WORKING,
)

MEANINGS = {
    HOLDS: "It works beyond {}, and owes {} no large part of its accuracy.",
    HOLDS_IN_PART: "It works beyond {}, but may owe {} a large part of its accuracy.",
    UNDECIDED: "It works beyond {}.",
    NOT_SHOWN: "It is not shown to work beyond {}.",
}
MOST_NAMED = 5


def beyond_confounds(results: Results, overall: pd.DataFrame, details: list[str]) -> Answer:
    """`overall` is the headline's performance, by metric. `details` follow the verdict's own."""
    auc, table = overall.loc["auc"], results.table("adjusted")
    marks = [_mark("unadjusted", auc, "value")]
    (ill, well), (against, beside) = people(results.label), beside_the_verdict(results)
    decides = (
        f"At its threshold it finds {overall.at['sensitivity', 'value']:.0%} of {ill} and clears "
        f"{overall.at['specificity', 'value']:.0%} of {well}."
    )
    rates = (
        f"With no adjustment, its sensitivity is {estimate(overall.loc['sensitivity'])} and its "
        f"specificity is {estimate(overall.loc['specificity'])}, on {auc['n']} speakers. Their "
        f"mean, the UAR, is {estimate(overall.loc['uar'])}."
    )
    if table.empty:
        verdict = "Not shown"
        if auc["above_chance"]:
            but = reservations(results, overall, auc["value"], auc["low"], auc["high"])
            verdict = f"Better than chance, with no confound checked{but}"
        finding = (
            f"Its AUC is {auc_estimate(auc)}. No column was adjusted for, so any confound remains. "
            "Name some with “confounds” in a config, or with --adjust."
        )
        paragraphs = [" ".join([finding, decides, *against]), rates, *beside, *details]
        return Answer(f"{verdict}.", paragraphs, marks, "AUC")

    row, each = table.iloc[-1], table.iloc[:-1]
    if pd.notna(row["auc"]) and abs(row["auc"] - auc["value"]) > 1e-6:  # it is of other rows
        marks = [Mark("unadjusted", f"{row['auc']:.2f}", row["auc"], row["auc"], row["auc"], 0.5)]
    if pd.notna(row["adjusted_auc"]):
        marks.append(_mark("adjusted", row, "adjusted_auc"))
    verdict, reasons = row["verdict"].capitalize(), []
    if row["verdict"] in WORKING:
        verdict += reservations(results, overall, *row[["adjusted_auc", "low", "high"]])
    elif row["verdict"] == UNDECIDED:
        overturning = results.table("other_columns").dropna(subset="overturns")
        verdict += f", because of {some(overturning['column'])}"
        reasons = undecided(overturning, each, results)
    first = [_finding(row, each, auc, results.label), *(reasons or [decides]), *against]
    more = [*_reconciled(row, each, auc), *_too_few(row, each, results.label), *symptoms(results)]
    paragraphs = [" ".join(first), rates, *more, *beside, *details]
    return Answer(f"{verdict}.", paragraphs, marks, "AUC")


def some(names: pd.Series) -> str:
    more = len(names) - MOST_NAMED
    return listed([*names[:MOST_NAMED], f"{more} more"] if more > 1 else names)


def undecided(overturning: pd.DataFrame, each: pd.DataFrame, results: Results) -> list[str]:
    names, first = overturning["column"], overturning.iloc[0]
    effect = f"Adjusting for {listed(names)} too would overturn that."
    if first["overturns"] == ALONE:
        effect = f"With {first['column']} adjusted for too, it would be “{first['verdict']}”."
    confounds = [*each["confound"][each["confound"] != RECORDING], *names]
    if results.study == TABLE:
        settings = (
            " ".join(f"--{option} {shlex.quote(name)}" for name in given)
            for option, given in (("adjust", confounds), ("symptom", names))
        )
    else:
        named = [*results.settings.get("symptoms", []), *names]
        settings = (
            yaml.safe_dump({key: given}, default_flow_style=None, allow_unicode=True, width=9999)
            for key, given in (("confounds", confounds), ("symptoms", named))
        )
    as_confound, as_symptom = map(str.strip, settings)
    it = "they are" if len(names) > 1 else "it is"
    return [
        f"{effect} The data cannot say whether {it} part of the condition. If so, use "
        f"“{as_symptom}”, and otherwise “{as_confound}”."
    ]


def symptoms(results: Results) -> list[str]:
    if not results.has("other_columns") or (table := results.table("other_columns")).empty:
        return []
    left = table["column"][table["not_tried"].notna() & (table["not_tried"] != TOO_MANY)]
    if left.empty:
        return []
    names = some(left.map(title))
    return [f"The verdict does not adjust for {names}, taken to be part of the condition."]


def _mark(name: str, row: pd.Series, value: str) -> Mark:
    return Mark(name, f"{row[value]:.2f}", row[value], row["low"], row["high"], 0.5)


def _finding(row: pd.Series, each: pd.DataFrame, auc: pd.Series, label: str) -> str:
    if each.empty:
        return f"Its AUC is {auc_estimate(auc)}, and no confound was named."
    names, both = listed(each["confound"].map(title)), " and ".join(people(label))
    if pd.isna(row["auc"]) and row["n_effective"] == 0:
        return (
            f"Its AUC is {auc['value']:.2f}, but it cannot be adjusted, since no "
            f"{' or no '.join(people(label))} have {lacked(each)} on record."
        )
    raw = f"Its AUC is {row['auc']:.2f}"
    if pd.isna(row["auc"]):  # an archive withholds it
        raw = f"Its AUC is {auc['value']:.2f}"
    elif row["n_missing"]:
        raw = f"In the {row['n']} speakers with every confound known, its AUC is {row['auc']:.2f}"
    elif abs(row["auc"] - auc["value"]) >= 0.005:
        raw = f"Recording by recording, its AUC is {row['auc']:.2f}"
    if pd.notna(row["adjusted_auc"]):
        raw += f", and {auc_estimate(row, 'adjusted_auc')} between {both} who are alike"
    if row["verdict"] != INSEPARABLE:
        them = "them" if len(each) > 1 or RECORDING in set(each["confound"]) else "it"
        return f"{MEANINGS[row['verdict']].format(names, them)} {raw}."
    if pd.notna(row["too_coarse"]):
        return (
            f"The bands of {title(row['too_coarse'])} are too wide to tell. Its score follows "
            f"them, and {both} can still differ within one. {raw}. Give the number itself."
        )
    if pd.isna(row["n_effective"]):
        return f"Too few {both} can be compared at the same {names}. {raw}."
    counts = (int(row[f"n_effective_{side}"] + 1e-9) for side in ("positive", "negative"))
    alike = " and ".join(f"{n} {who}" for n, who in zip(counts, people(label), strict=True))
    return f"In effect only {alike} can be compared at the same {names}, which is too few. {raw}."


def lacked(each: pd.DataFrame) -> str:
    return listed([*each["confound"][each["n_missing"] > 0].map(title)] or ["every confound"])


def _reconciled(row: pd.Series, each: pd.DataFrame, auc: pd.Series) -> list[str]:
    """Where two figures of the page seem to disagree, why they do not."""
    if row["verdict"] in (NOT_SHOWN, INSEPARABLE):
        reason = "Unadjusted, it does better than chance, but the confounds may be the reason."
        return [reason] * bool(auc["above_chance"] and pd.isna(row["n_needed"]))
    if pd.isna(row["fall"]) or each.empty:
        return []
    fall = f"Adjusting lowers its AUC by {difference(row, 'fall')}."
    large = LARGE_PART * (row["auc"] - 0.5)
    if pd.notna(large):
        fall += f" A large part would be {large:.2f}, which is a quarter of its lead over chance."
    if row["verdict"] == HOLDS and row["fall_high"] >= large:
        fall += (
            " Its score follows the confounds among patients and not among controls. So the fall "
            "comes from comparing milder patients, and is not held against it."
        )
    elif row["verdict"] == HOLDS_IN_PART and row["fall_low"] <= 0:
        fall += " No fall is shown, but there are too few speakers to rule a large one out."
    return [fall]


def _too_few(row: pd.Series, each: pd.DataFrame, label: str) -> list[str]:
    found = []
    if row["n_missing"]:
        found.append(
            f"The verdict leaves out {row['n_missing']} speakers, for gaps in {lacked(each)}. "
            "Fill those in, or leave the column out of the confounds."
        )
    if row["verdict"] == INSEPARABLE and pd.notna(row["auc"]) and pd.isna(row["too_coarse"]):
        needs = (
            f"A verdict needs {MIN_TO_TELL} {' and as many '.join(people(label))} who are alike."
        )
        if pd.notna(row["n_needed"]):
            needs += (
                f" Recruited as these were, about {row['n_needed']:.0f} speakers"
                f"{' with every confound known' if row['n_missing'] else ''} would be enough."
            )
        found.append(
            f"{needs} Recruiting both classes at the same ages and sites takes the fewest."
        )
    return found
