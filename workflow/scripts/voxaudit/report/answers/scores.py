"""The answers for a model that estimates a score, in the words that a label's have."""

from dataclasses import replace

import pandas as pd

from voxaudit.report.answers import (
    MAX_MARKS,
    NONE_DETECTED,
    TOO_FEW_TO_TELL,
    WITHHELD,
    Answer,
    Mark,
    with_withheld_gaps,
)
from voxaudit.report.answers.audit import describe_model, privacy_answer, unknown_training
from voxaudit.report.answers.augmentation import augmentation_sentences
from voxaudit.report.answers.cautions import Caution, about_the_recordings
from voxaudit.report.answers.elsewhere import about_other_corpora, judged_gaps, verdicts_of
from voxaudit.report.answers.hears import NOT_HEARD, baseline_cautions, what_it_hears
from voxaudit.report.answers.limits import optional
from voxaudit.report.answers.table import NOT_TESTED
from voxaudit.report.answers.tasks import task_sentences
from voxaudit.report.answers.verdict import MEANINGS, lacked, some, symptoms, undecided
from voxaudit.report.catalogue import TABLE
from voxaudit.report.cells import amount, correlation, in_units
from voxaudit.report.names import group_title, listed, perturbation_title, title
from voxaudit.report.output import number, quoted
from voxaudit.report.results import Results
from voxaudit.shortcuts.conditions import FORMAT
from voxaudit.stats import within
from voxaudit.stats.adjusted import RECORDING
from voxaudit.stats.intervals import ALPHA
from voxaudit.stats.score_checks import MEAN
from voxaudit.stats.verdicts import (
    FOUND,
    INSEPARABLE,
    MIN_TO_TELL,
    NOT_FOUND,
    NOT_SHOWN,
    UNDECIDED,
    WORKING,
)
from voxaudit.tables.users import column_name

# Under this correlation, a model explains less than a quarter of the score's variance.
USABLE_R = 0.5
MOST_HIDDEN = 3  # attributes on the first screen
NO_MODEL = Answer(
    "Cannot be said.",
    [
        "The estimates are not shown to follow the score, so a difference between groups would be "
        "a difference between guesses."
    ],
)


def answers(results: Results) -> tuple[list[Answer], list[Caution]]:
    overall = results.table("overall").query("headline").set_index("metric")
    is_table = results.study == TABLE
    first = _works(results, overall, [] if is_table else [describe_model(results)])
    whom = _for_whom(results) if overall.at["r", "low"] > 0 else NO_MODEL
    return [
        _elsewhere(first, results),
        NOT_HEARD if is_table else what_it_hears(results),
        replace(whom, details=whom.details + _other_gaps(results)),
        NOT_TESTED if is_table else privacy_answer(results),
    ], cautions(results) + baseline_cautions(results)


def _works(results: Results, overall: pd.DataFrame, model: list[str]) -> Answer:
    r, table = overall.loc["r"], results.table("adjusted")
    marks, row = [_mark("unadjusted", r, "value")], r.rename({"value": "adjusted_r"})
    if table.empty:
        works = r["low"] > 0
        verdict = "Better than chance, with no confound checked" if works else "Not shown"
        findings = [
            f"Its estimates correlate with the true score at {correlation(r)}. No column was "
            "adjusted for. Name some with “confounds” in a config, or with --adjust."
        ]
    else:
        row, each = table.iloc[-1], table.iloc[:-1]
        works, verdict = row["verdict"] in WORKING, row["verdict"].capitalize()
        findings = [_finding(row, each, r)]
        marks += [_mark("adjusted", row, "adjusted_r")] if pd.notna(row["adjusted_r"]) else []
        if row["verdict"] == UNDECIDED:
            overturning = results.table("other_columns").dropna(subset="overturns")
            verdict += f", because of {some(overturning['column'])}"
            findings += undecided(overturning, each, results)
    if works and (buts := _reservations(results, row)):
        verdict += f", but {', and '.join(buts)}"
    closeness, in_full = _closeness(results, overall)
    first = [*findings, closeness, *_over_time(results)[:1]]
    more = [in_full, *_among_patients(results, works), *_over_time(results)[1:]]
    more += [*task_sentences(results), *_beside(results, table), *model]
    more += augmentation_sentences(results)
    return Answer(f"{verdict}.", [" ".join(first), *more], marks, "Correlation with the true score")


def _mark(name: str, row: pd.Series, value: str) -> Mark:
    middle, low, high = (max(0.0, row[key]) for key in (value, "low", "high"))
    return Mark(name, number(row[value], 2), middle, low, high, chance=0.0)


def _finding(row: pd.Series, each: pd.DataFrame, r: pd.Series) -> str:
    raw = f"Its estimates correlate with the true score at {number(r['value'], 2)}"
    if each.empty:
        return f"{raw}, and no confound was named."
    if row["n_missing"] and pd.notna(row["r"]):
        raw = (
            f"In the {row['n']} speakers with every confound known, its estimates correlate with "
            f"the true score at {number(row['r'], 2)}"
        )
    if pd.notna(row["adjusted_r"]):
        raw += f", and at {correlation(row, 'adjusted_r')} among people who are alike"
    names = listed(each["confound"].map(title))
    if row["verdict"] != INSEPARABLE:
        them = "them" if len(each) > 1 or RECORDING in set(each["confound"]) else "it"
        return f"{MEANINGS[row['verdict']].format(names, them)} {raw}."
    if pd.notna(row["too_coarse"]):
        return (
            f"The bands of {title(row['too_coarse'])} are too wide to tell, since its estimates "
            f"follow them. {raw}. Give the number itself."
        )
    needed = "" if pd.isna(row["n_needed"]) else f" About {row['n_needed']:.0f} would be enough."
    return f"Too few speakers can be compared at the same {names}.{needed} {raw}."


def _reservations(results: Results, row: pd.Series) -> list[str]:
    buts, mean, patients = [], _baseline(results, is_mean=True), _patients(results)
    if patients is not None and patients["verdict"] not in WORKING:
        buts.append("it is not shown to rank patients among themselves")
    if optional(results, "sites").get("differ", pd.Series()).any():
        buts.append("not equally at every site")
    if row["adjusted_r"] < USABLE_R:
        buts.append(f"it {'is' if row['high'] < USABLE_R else 'may be'} too weak to use")
    if mean is not None and not mean["gain_low"] > 0:
        buts.append("it is not shown to come closer than guessing the mean")
    return buts


def _baseline(results: Results, is_mean: bool) -> pd.Series | None:
    """Its row for RMSE."""
    if (table := optional(results, "baselines")).empty:
        return None
    rows = table[(table["metric"] == "rmse") & ((table["baseline"] == MEAN) == is_mean)]
    return rows.iloc[0] if len(rows) else None


def _closeness(results: Results, overall: pd.DataFrame) -> tuple[str, str]:
    """For the first screen, and in full."""
    rivals, rmse = [], overall.loc["rmse"]
    if (mean := _baseline(results, is_mean=True)) is not None:
        rivals.append(f"{in_units(mean['value'])} for guessing the mean")
    if (people := _baseline(results, is_mean=False)) is not None:
        names = listed(map(title, people["baseline"].split(" and ")))
        rivals.append(f"{in_units(people['value'])} for {names} alone")
    short, full = (f", against {' and '.join(each)}" * bool(each) for each in (rivals[:1], rivals))
    return (
        f"Its typical error (RMSE) is {in_units(*rmse[['value', 'low', 'high']])}{short}.",
        f"On {rmse['n']} new speakers, its RMSE is {amount(rmse)}{full}. Its concordance is "
        f"{correlation(overall.loc['ccc'])}.",
    )


def _patients(results: Results) -> pd.Series | None:
    table = optional(results, "patients")
    return next((row for _, row in table.iterrows() if row["among"] == "patients"), None)


def _among_patients(results: Results, works: bool) -> list[str]:
    if (row := _patients(results)) is None:
        return []
    if row["verdict"] == INSEPARABLE or pd.isna(row["adjusted_r"]):
        return ["Too few patients are alike to tell whether it tracks severity among them."]
    found = f"Among patients the adjusted correlation is {correlation(row, 'adjusted_r')}"
    if row["verdict"] in WORKING:
        return [f"{found}, so it tracks severity."]
    return [f"{found}{', so it may only tell them from controls' * works}."]


def _over_time(results: Results) -> list[str]:
    """The first stands on the first screen."""
    if (table := optional(results, "change")).empty:
        return []
    rows = table.set_index("metric")
    inside, shift = rows.loc["within"], in_units(rows.at["smallest_shift", "value"])
    between = (
        f"Between people, its correlation is {correlation(rows.loc['between'])}. Two estimates of "
        f"one unchanged person differ by less than {shift} in 95% of pairs."
    )
    if inside["verdict"] == within.TOO_FEW:
        few = f"the scores of under {MIN_TO_TELL} speakers changed"
        return [f"Whether it follows a person over time cannot be said, since {few}.", between]
    more = f"Within one person, its correlation is {correlation(inside)}. {between}"
    if inside["verdict"] != within.FOLLOWS:
        return ["It is not shown to follow change over time.", more]
    least = amount(rows.loc["smallest_change"])
    return [
        "It follows change over time.",
        f"{more} The smallest change that it can detect between two visits is {least}.",
    ]


def _beside(results: Results, adjusted: pd.DataFrame) -> list[str]:
    found = []
    if len(delivery := optional(results, "delivery").dropna()):
        found.append(
            "With length, level and pausing alike too, which can be symptoms, the correlation is "
            f"{number(delivery['adjusted_r'].iloc[0], 2)}."
        )
    if len(adjusted) and (missing := adjusted["n_missing"].iloc[-1]):
        found.append(
            f"The verdict leaves out {missing} speakers, for gaps in {lacked(adjusted[:-1])}."
        )
    return [*found, *symptoms(results)]


def _for_whom(results: Results) -> Answer:
    if results.lacks("gaps"):
        return with_withheld_gaps(WITHHELD, results, any_shown=False)
    if (gaps := results.table("gaps")).empty:
        return Answer("Cannot be said.", ["The corpus has no subgroups to compare."])
    return with_withheld_gaps(_gaps_answer(gaps), results, not _found(gaps).empty)


def _other_gaps(results: Results) -> list[str]:
    found = []
    for name in ("external_gaps", "perturbation_gaps"):
        for row in _found(judged_gaps(results, name)).itertuples():
            by = title(row.attribute)
            found.append(
                f"On {row.corpus}, its errors depend on {by}."
                if name == "external_gaps"
                else f"{_with(row.perturbation)}, how its errors change depends on {by}."
            )
    return list(dict.fromkeys(found))


def _with(perturbation: str) -> str:
    return f"With {perturbation_title(perturbation)}"


def _found(gaps: pd.DataFrame) -> pd.DataFrame:
    return (
        gaps[gaps["verdict"] == FOUND].sort_values("p_holm", kind="stable") if len(gaps) else gaps
    )


def _gaps_answer(gaps: pd.DataFrame) -> Answer:
    found = _found(gaps)
    details, hidden = [_gap_sentence(row) for _, row in found.iterrows()], []
    for attribute, rows in gaps[~gaps["attribute"].isin(found["attribute"])].groupby("attribute"):
        told, by = rows["detectable_holm"][rows["verdict"] == NOT_FOUND], title(str(attribute))
        hidden.append(
            f"By {by}, a gap of up to {in_units(told.max())} could have been missed."
            if len(told)
            else f"By {by}, too few people have the same true scores to tell."
        )
    if len(found):
        names = listed(dict.fromkeys(found["attribute"].map(title)))
        return Answer(f"Its errors depend on {names}.", [*details, *hidden])
    verdict = NONE_DETECTED if NOT_FOUND in set(gaps["verdict"]) else TOO_FEW_TO_TELL
    return Answer(verdict, [" ".join(hidden[:MOST_HIDDEN]), *hidden[MOST_HIDDEN:]])


def _gap_sentence(row: pd.Series) -> str:
    higher, lower = row[["group_a", "group_b"]].iloc[:: 1 if row["gap"] > 0 else -1]
    low, high = sorted(row[["low", "high"]] * (1 if row["gap"] > 0 else -1))
    size = amount(pd.Series({"value": abs(row["gap"]), "low": low, "high": high}))
    what = "estimates are higher" if row["metric"] == "bias" else "errors are larger"
    return (
        f"At equal true score, its {what} by {size} for "
        f"{group_title(row['attribute'], higher)} than for {group_title(row['attribute'], lower)}."
    )


def _elsewhere(answer: Answer, results: Results) -> Answer:
    details, verdict, marks = [*answer.details], answer.verdict, [*answer.marks]
    words = verdicts_of(optional(results, "external_adjusted"))
    for name, rows in _by_corpus(optional(results, "external")):
        if pd.notna(reason := rows["not_tested"].iloc[0]):
            details.append(f"It was not tested on {name}: {quoted(reason)}.")
            continue
        if word := words.get(name) if rows.at["r", "low"] > 0 else NOT_SHOWN:
            verdict += f" {word.capitalize()} on {name}."
        r, ccc, rmse = rows.loc[["r", "ccc", "rmse"], "value"]
        if pd.notna(r) and len(marks) < len(answer.marks) + MAX_MARKS:
            marks.append(_mark(name, rows.loc["r"], "value"))
        details.append(
            f"On {name}, its correlation is {number(r, 2)}, its concordance {number(ccc, 2)} and "
            f"its RMSE {in_units(rmse)}. Its estimates are off by {amount(rows.loc['bias'])} on "
            "average."
        )
    if results.withheld_corpora:
        verdict += f" Withheld on {listed(results.withheld_corpora)}."
    harms = _harms(results)
    if len(optional(results, "perturbations")) and not harms:
        details.append("No change to the audio is shown to raise its error.")
    return replace(answer, verdict=verdict, details=details + harms[1:], marks=marks)


def _by_corpus(table: pd.DataFrame) -> list[tuple[str, pd.DataFrame]]:
    corpora = table.groupby("corpus", sort=False) if len(table) else []
    return [(name, rows.set_index("metric")) for name, rows in corpora]


def _harms(results: Results) -> list[str]:
    """The worst first."""
    if (table := optional(results, "perturbations")).empty:
        return []
    worse = table[(table["metric"] == "rmse") & (table["change"] > 0) & (table["p_holm"] < ALPHA)]
    return [
        f"{_with(row.perturbation)}, its RMSE rises from {in_units(row.before)} to "
        f"{in_units(row.after)}."
        for row in worse.sort_values("change", ascending=False).itertuples()
    ]


def cautions(results: Results) -> list[Caution]:
    adjusted_for = set(results.table("adjusted").get("confound", []))
    adjusted_for |= set(FORMAT) if RECORDING in adjusted_for else set()
    related = optional(results, "confounds")
    facts = [
        Caution(
            _relation(row.column, row.kind, row.r), True, column_name(row.column) in adjusted_for
        )
        for row in related.itertuples()
        if row.associated and "*" not in row.column
    ]
    return [
        *facts,
        *about_the_recordings(results),
        *unknown_training(results),
        *(Caution(text, rivals=True) for text in _harms(results)[:1]),
        *about_other_corpora(results),
    ]


def _relation(name: str, kind: str, r: float) -> str:
    verb = "differs by" if kind == "categorical" else "falls with" if r < 0 else "rises with"
    size = "" if pd.isna(r) else f" (a correlation of {number(r, 2)})"
    return f"The true score {'goes with' if pd.isna(r) else verb} {title(name)}{size}."
