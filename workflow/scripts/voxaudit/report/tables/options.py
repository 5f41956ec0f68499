"""The layout of the audit's opt-in tables: encoders compared, layer fusion and mitigation."""

import pandas as pd

from voxaudit.report.cells import p_value, percent, spread, with_interval
from voxaudit.report.names import cell_title, feature_title, listed, title
from voxaudit.report.output import Display, number
from voxaudit.stats.verdicts import MIN_TO_TEST

MEASURES = {
    "uar": "UAR",
    "worst_rate": "Worst group's rate",
    "linear_probe": "Speaker identified",
    "verification": "Verification EER (low leaks)",
}


def measure_titles(table: pd.DataFrame) -> pd.Series:
    """Such as `UAR`, or `Gap in sensitivity, male − female`."""
    names = [
        MEASURES["worst_rate" if pd.isna(metric) else metric]
        if pd.isna(a)
        else f"Gap in {title(metric)} by {title(attribute)}, {a} − {b}"
        for metric, attribute, a, b in table[["metric", "attribute", "group_a", "group_b"]].values
    ]
    return pd.Series(names, table.index, dtype=str)


def encoder_display(table: pd.DataFrame) -> Display:
    features = pd.Series(map(feature_title, table["feature"], table["layer"]), table.index)
    values = with_interval(table, "value", points=True)
    cells = spread({"Measure": measure_titles(table)}, features, values)
    note = (
        "Percent, with 95% intervals over speakers, uncorrected for their number. In each "
        "fold a feature's layer and classifier are chosen without that fold. The layer named is "
        "the one most often chosen, and is what the attackers get."
    )
    return Display("Accuracy, gaps and speaker leakage of each feature.", cells, note)


def fusion_display(table: pd.DataFrame) -> Display:
    names = {"Feature": table["feature"], "Layer": table["layer"]}
    weights = table["weight"].map(lambda weight: number(weight, 2))
    cells = spread(names, "Seed " + table["seed"].astype(str), weights)
    note = "Neighbouring layers are much alike, so a weight of zero does not mean an empty layer."
    return Display("The fusion's weights in each training split of the full cohort.", cells, note)


def mitigation_displays(table: pd.DataFrame) -> list[Display]:
    cells = {
        "Method": table["method"],
        "Measure": measure_titles(table),
        "Before": table["before"].map(percent),
        "After": table["after"].map(percent),
        "Change": with_interval(table, "change", points=True),
        "p (Holm)": table["p_holm"].map(p_value),
        "Verdict": table["verdict"].fillna(""),
    }
    needing = table["method"][table["needs_attribute"]].unique()
    note = (
        "Percent, with paired 95% intervals over the same speakers and folds. The worst group's "
        f"rate is the lowest sensitivity or specificity that rests on {MIN_TO_TEST} or more "
        "speakers; a smaller group may do worse. A gap counts as narrowed only "
        "if it was found before. A gap can close by making the better group worse, so read UAR "
        "too."
    )
    if len(needing):
        note += f" Mitigation by {listed(needing)} needs the attribute at prediction time."
    cell = cell_title(*table[["feature", "layer", "classifier"]].iloc[0])
    return [
        Display(f"Mitigating gaps by {title(str(attribute))}: {cell}.", rows, note)
        for attribute, rows in pd.DataFrame(cells).groupby(table["attribute"], sort=False)
    ]
