"""The layout of the tables that say how far to trust the audit's results."""

import pandas as pd

from voxaudit.report.cells import p_value, percent, spread, with_interval
from voxaudit.report.guesses import note_on
from voxaudit.report.names import (
    EVALUATIONS,
    feature_title,
    model_titles,
    pair_name,
    task_title,
    title,
)
from voxaudit.report.output import Display, number, quoted
from voxaudit.stats.gaps import GAP_THAT_MATTERS
from voxaudit.stats.verdicts import TOO_FEW

CV = "in speaker-grouped cross-validation"
WITHIN_STRATA = (
    "Our attackers tell a speaker from others of the same gender, label and site, where the "
    "corpus gives them. Identity leaks only if they beat what those traits alone could give."
)
ATTACKS = {
    "linear_probe": "Identification, linear (accuracy)",
    "nonlinear_probe": "Identification, non-linear (accuracy)",
    "verification": "Verification of unseen speakers (EER)",
    "gender": "Gender of unseen speakers (UAR)",
}


def cross_validation_display(table: pd.DataFrame) -> Display:
    return _metrics(table, _models(table), f"The audited cells {CV}.")


def _metrics(table: pd.DataFrame, names: dict[str, pd.Series], caption: str) -> Display:
    values = with_interval(table, "value", points=True) + " (" + table["n"].astype(str) + ")"
    note = "Percent, with 95% intervals over speakers, whose number is in round brackets."
    return Display(caption, spread(names, table["metric"].map(title), values), note)


def gap_displays(gaps: pd.DataFrame) -> list[Display]:
    gaps = _headline_first(gaps)
    note = (
        "Gaps are in points, with 95% intervals. n counts speakers. Holm's correction covers this "
        "table, with any primary contrast in a family of its own. Detectable is the smallest gap "
        "that the corrected test would find four times in five. Enough is how many speakers of "
        f"each class that the metric needs, in each group, would find a gap of "
        f"{100 * GAP_THAT_MATTERS:.0f} points that often.{note_on(gaps)}"
    )
    cells = pd.DataFrame(
        {
            "Attribute": gaps["attribute"].map(title),
            "A − B": _pairs(gaps),
            "Metric": gaps["metric"].map(title)
            + (gaps["family"] == "primary").map({True: " (primary)", False: ""}),
            "n": gaps["n_a"].astype(str) + ", " + gaps["n_b"].astype(str),
            "Gap": with_interval(gaps, "gap", points=True),
            "p": gaps["p"].map(p_value),
            "p (Holm)": gaps["p_holm"].map(p_value),
            "Detectable": [number(100 * gap, 0) for gap in gaps["detectable_holm"]],
            "Verdict": gaps["verdict"],
        }
    )
    if "n_needed" in gaps:
        cells["Enough"] = gaps["n_needed"].astype(str).where(gaps["verdict"] == TOO_FEW, "")
    return [
        Display(f"Gaps between subgroups {_tested(gaps)}: {cell}.", rows, note)
        for cell, rows in cells.groupby(model_titles(gaps), sort=False)
    ]


def severity_gap_display(table: pd.DataFrame) -> Display:
    table = _headline_first(table)
    sizes = [table[f"n_effective_{side}"].map(lambda n: number(n, 0)) for side in "ab"]
    cells = {
        **_models(table),
        "A − B": _pairs(table),
        "Metric": table["metric"].map(title),
        "Effective n": sizes[0] + ", " + sizes[1],
        "Gap": with_interval(table, "gap", points=True),
        "p": table["p"].map(p_value),
        "p (Holm)": table["p_holm"].map(p_value),
    }
    note = (
        "In points, with 95% intervals. The two groups are weighted to be alike in severity, and "
        "the effective n is the number of speakers that those weights are worth."
    )
    return Display("Gaps between subgroups, adjusted for severity.", pd.DataFrame(cells), note)


def diagnosis_display(table: pd.DataFrame) -> Display:
    table = _headline_first(table)
    cells = {
        **_models(table),
        "A − B": _pairs(table),
        "ΔSe": table["sensitivity_gap"].map(percent),
        "ΔSp": table["specificity_gap"].map(percent),
        "ΔAUC": with_interval(table, "auc_gap", "auc_low", "auc_high", points=True),
        "Cause": table.get("cause", table["diagnosis"]),
    }
    note = (
        "ΔSe, ΔSp and ΔAUC are the gaps in sensitivity, specificity and AUC, in points. AUCs count "
        "as alike only when their gap's whole interval is within 5 points. Case mix means that one "
        "group's patients are milder than the other's."
    )
    return Display("What may cause each gap.", pd.DataFrame(cells), note)


def group_display(table: pd.DataFrame) -> Display:
    table = _headline_first(table)
    return _metrics(table, _groups(table), f"Each subgroup {_tested(table)}.")


def delta_display(table: pd.DataFrame) -> Display:
    table = _headline_first(table)
    cells = {
        **_groups(table),
        "n": table["n_positive"].astype(str) + ", " + table["n_negative"].astype(str),
        "δ": with_interval(table, "delta", points=True),
        "p (Holm)": table["p_holm"].map(p_value),
        "Verdict": table["verdict"],
    }
    note = "δ is specificity − sensitivity, in points. n counts positive and negative speakers."
    return Display(
        f"The balance of errors in each subgroup {_tested(table)}.", pd.DataFrame(cells), note
    )


def calibration_display(table: pd.DataFrame) -> Display:
    table = _headline_first(table)
    cells = {
        **_groups(table),
        "Speakers": table["n"].astype(str),
        "Predicted": table["predicted"].map(percent),
        "Observed": with_interval(table, "observed", points=True),
        "Brier score": [number(value, 3) for value in table["brier"]],
    }
    note = "The mean predicted probability, and the share of positives with its 95% interval."
    return Display("Calibration by subgroup, in percent.", pd.DataFrame(cells), note)


def selection_display(table: pd.DataFrame) -> Display:
    cells = {
        "Task": table["task"].map(task_title),
        "Cohort": table["dataset_config"].map(title),
        "Best cell": model_titles(table) + " (of " + table["cells"].astype(str) + ")",
        "Its UAR": table["best_uar"].map(percent),
        "By chance": table["chance_mean"].map(percent),
        "95th percentile": table["chance_95"].map(percent),
        "p": table["p"].map(p_value),
    }
    note = (
        "By chance is what the best cell reaches with shuffled labels, over 1,000 shuffles on the "
        "same features and splits. Kernel ridge models stand in for the classifiers. The test sets "
        "of these splits are small, so a model that works can still fail to stand out here."
    )
    return Display("The best cell against the best by chance.", pd.DataFrame(cells), note)


def nested_display(table: pd.DataFrame) -> Display:
    values = with_interval(table, "value", points=True)
    cells = spread({"Task": table["task"].map(task_title)}, table["metric"].map(title), values)
    note = (
        "Percent, with 95% intervals over speakers. In each fold the best cell is chosen without "
        "that fold, on the full cohort. The folds and the fitting are the headline's, and not "
        "those of the tables above."
    )
    return Display("Picking the best cell, in nested cross-validation.", cells, note)


def leakage_display(table: pd.DataFrame) -> Display:
    values = with_interval(table, "value", points=True)
    cells = {
        "Feature": list(map(feature_title, table["feature"], table["layer"])),
        "Attack": table["attack"].map(ATTACKS),
        "Result": values,
        "Chance": table["chance"].map(percent),
        "Traits alone": table["gender_alone"].map(percent),
        "Speakers": table["speakers"].astype(str),
        "Verdict": table["verdict"],
    }
    caption = "What attackers learn from the features of a short piece of audio, or a table's row."
    note = f"Percent, with 95% intervals over speakers. {attack_note(table, ATTACKS)}"
    return Display(caption, pd.DataFrame(cells), note)


def attack_note(table: pd.DataFrame, names: dict[str, str]) -> str:
    notes = ["A low EER means a leak.", WITHIN_STRATA]
    if shared := table["shared_recording"].max():
        notes.append(
            f"For {shared} speakers, enrolment and test are different pieces of one recording, "
            "which helps the attacker."
        )
    skipped = table[table["verdict"] == "skipped"].drop_duplicates("attack")
    for row in skipped.itertuples():
        notes.append(f"{names[row.attack]} is skipped: it {quoted(row.skipped)}.")
    return " ".join(notes)


def _headline_first(table: pd.DataFrame) -> pd.DataFrame:
    if "headline" not in table:
        return table
    return table.sort_values("headline", ascending=False, kind="stable")


def _tested(table: pd.DataFrame) -> str:
    """Whom a study's models were tested on."""
    if "epoch" not in table:
        return "among the tested speakers" if "feature" in table else "in the table"
    return f"({EVALUATIONS[table['set'].iloc[0], table['epoch'].iloc[0]]})"


def _models(table: pd.DataFrame) -> dict[str, pd.Series]:
    return {"Model": model_titles(table)}


def _pairs(table: pd.DataFrame) -> list[str]:
    return list(map(pair_name, table["group_a"].fillna(""), table["group_b"].fillna("")))


def _groups(table: pd.DataFrame) -> dict[str, pd.Series]:
    return {**_models(table), "Group": table["attribute"].map(title) + ": " + table["group"]}
