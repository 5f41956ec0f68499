"""The layout of the headline model's tables: its verdict, and what a clinician asks of it."""

import pandas as pd

from voxaudit.report.cells import p_value, percent, spread, with_interval
from voxaudit.report.names import feature_title, listed, model_titles, people, title
from voxaudit.report.output import MISSING, Display, number
from voxaudit.stats.unnamed import ALONE, TOGETHER
from voxaudit.stats.verdicts import MIN_TO_TELL, MIN_TO_TEST

INTERVALS = "Percent, with 95% intervals over speakers."
NOT_FITTED = {
    False: "Neither the score nor the label is shown to follow it.",
    True: "The score or the label follows it, but less than those that were fitted.",
}
OVERTURNS = {
    ALONE: " That overturns it.",
    TOGETHER: " With the others that are marked so, it overturns the verdict.",
}


def adjusted_display(table: pd.DataFrame) -> Display:
    cells = {
        "Confound": table["confound"].map(title).replace("all", "all together"),
        "Taken as a": table["kind"].fillna(""),
        "Speakers": table["n"].astype(str),
        "AUC": table["auc"].map(lambda value: number(value, 2)),
        "Adjusted AUC": with_interval(table, "adjusted_auc"),
        "Fall": with_interval(table, "fall", "fall_low", "fall_high"),
        "Effective speakers": _by_class(table, "n_effective"),
        "p, works beyond": table["p_beyond"].map(p_value),
        "p, uses it": table["p_uses"].map(p_value),
        "Verdict": table["verdict"],
    }
    note = (
        "The adjusted AUC, with its 95% interval, compares positives and negatives who are alike "
        "in the confound. Effective speakers are how many positives + negatives that comparison is "
        f"worth; a verdict needs {MIN_TO_TELL} of each. The fall is from the AUC to the adjusted "
        "AUC. A model works beyond a confound at a one-sided p under 0.025, and only then does its "
        "interval lie above 0.5. It uses one if its scores vary with it within a class, which need "
        "not add to its accuracy. Whoever lacks a confound is left out of its rows. The report's "
        "verdict is that of the last row."
    )
    return Display("The model before and after adjusting for confounds.", pd.DataFrame(cells), note)


def other_columns_display(table: pd.DataFrame) -> Display:
    found = ("The verdict would be “" + table["verdict"].astype("str") + "”.").where(
        table["verdict"].notna(), table["related"].eq(True).map(NOT_FITTED)
    )
    found += table["overturns"].map(OVERTURNS).fillna("")
    cells = {
        "Column": table["column"],
        **(
            {"Adjusted correlation with it": with_interval(table, "adjusted_r", chance=0)}
            if "adjusted_r" in table
            else {"Adjusted AUC with it": with_interval(table, "adjusted_auc")}
        ),
        "Finding": ("It is not tried, as " + table["not_tried"].astype("str") + ".").where(
            table["not_tried"].notna(), found
        ),
    }
    note = (
        "A column that is tried joins the confounds for a moment. To adjust for any of these, name "
        "it under confounds in a config, or with --adjust."
    )
    return Display("The columns that the verdict does not adjust for.", pd.DataFrame(cells), note)


def sites_display(table: pd.DataFrame) -> Display:
    table = table.dropna(subset="site")
    cells = {
        "Site": table["site"],
        "Speakers": _by_class(table, "n"),
        "AUC": with_interval(table, "auc"),
    }
    note = (
        f"Speakers are positives + negatives, and an AUC needs {MIN_TO_TEST} of each. The "
        "intervals are 95%, and nothing else is adjusted for."
    )
    if table["p_differ"].notna().any():
        note += f" In the test that the sites differ, p is {p_value(table['p_differ'].iloc[0])}."
    return Display("The model within each site.", pd.DataFrame(cells), note)


def added_display(table: pd.DataFrame) -> Display:
    row = table.iloc[0]
    known = listed(map(title, row["beside"].split(" and ")))
    cells = {
        "Given": [f"{known} alone", "the model alone", "both"],
        "AUC": [number(row[name], 2) for name in ("alone", "model", "both")],
        "Difference from the first": [
            "",
            *(with_interval(table, n, f"{n}_low", f"{n}_high").iloc[0] for n in ("lead", "gain")),
        ],
    }
    note = (
        f"The intervals are 95%, over {row['n']} speakers. The first and the last row are logistic "
        "regressions, tested on speakers who had no part in fitting them."
    )
    return Display(f"What the model adds to {known}.", pd.DataFrame(cells), note)


def task_display(table: pd.DataFrame) -> Display:
    metric = title(table["metric"].iloc[0])
    cells = {
        "Task": table["task"],
        "Speakers": table["n"].map(_whole),
        f"Its {metric} alone": with_interval(table, "value"),
        "Speakers with another task": table["n_with_others"].map(_whole),
        "It adds": with_interval(table, "adds", "adds_low", "adds_high", chance=0),
        "p (Holm)": table["p_holm"].map(p_value),
    }
    note = (
        "What a task adds is what is lost by leaving it out, among those who did another too. The "
        "tasks can have different speakers, so their figures alone do not rank them. The intervals "
        "are 95%, over speakers."
    )
    return Display("Each task alone, and what it adds to the others.", pd.DataFrame(cells), note)


def quality_display(table: pd.DataFrame, label: str) -> Display:
    classes = dict(zip("10", people(label), strict=True))
    groups = table["group"].astype(str)
    cells = {
        "Recordings of": groups.replace(classes).where(
            table["attribute"] == "truth", "site " + groups
        ),
        "Number": table["n"].map(_whole),
        "Clipped": table["n_clipped"].map(_whole),
        "With a pause": table["n_snr"].map(_whole),
        "Signal-to-noise ratio, dB": table["snr_db"].map(lambda value: number(value, 0)),
        "Bandwidth, Hz": table["bandwidth"].map(lambda value: number(value, 0)),
        "Stand out": table["n_stand_out"].map(_whole),
    }
    note = (
        "These are counts and means, of the audio as it came. The signal-to-noise ratio needs a "
        "pause to hear the noise in, and bandwidth is counted up to 8,000 Hz. The file "
        "conditions.tsv names the recordings that stand out, and says why."
    )
    return Display("The quality of the recordings.", pd.DataFrame(cells), note)


def balance_display(table: pd.DataFrame, label: str) -> Display:
    share, (positive, negative) = table["group"].notna(), people(label)
    cells = {
        "Cohort": table["dataset_config"].map(title),
        "Confound": table["attribute"].map(title)
        + (": " + table["group"] + ", %").fillna(", mean"),
        "Speakers": _by_class(table, "n"),
        positive.capitalize(): (table["positive"] * (1 + 99 * share)).map(number),
        negative.capitalize(): (table["negative"] * (1 + 99 * share)).map(number),
        "Standardised difference": table["smd"].map(lambda value: number(value, 2)),
    }
    note = (
        f"Speakers are {positive} + {negative}, at their first recording. A difference within 0.1 "
        "standard deviations is usually called balanced."
    )
    return Display(
        "How alike the classes are, before and after matching.", pd.DataFrame(cells), note
    )


def matched_display(table: pd.DataFrame) -> Display:
    values = with_interval(table, "value", points=True) + " (" + table["n"].astype(str) + ")"
    cells = spread(
        {"Cohort": table["dataset_config"].map(title)}, table["metric"].map(title), values
    )
    note = (
        f"{INTERVALS} Their number is in round brackets. A model that voxaudit trains is trained "
        "afresh on the matched speakers, so it can differ from the adjusted AUC, which is the full "
        "model's."
    )
    if table["n"].min() < MIN_TO_TELL:
        note += f" Under {MIN_TO_TELL} pairs are too few to rest a claim on."
    return Display("The same procedure, on everyone and on matched speakers alone.", cells, note)


def choice_display(table: pd.DataFrame) -> Display:
    cells = {
        "Feature and classifier": model_titles(table),
        "Folds that used it": table["folds"].astype(str),
        "Picked on everyone": table["picked"].map({True: "yes", False: ""}),
    }
    return Display("What the headline model was in each fold.", pd.DataFrame(cells))


def signal_display(table: pd.DataFrame) -> Display:
    cells = {
        "Feature": list(map(feature_title, table["feature"], table["layer"])),
        "Speakers": table["n"].astype(str),
        "z": table["z"].map(number),
        "p": table["p"].map(p_value),
        "p, allowing for all": table["p_family"].map(p_value),
    }
    note = (
        "Each speaker's label is predicted from everyone else's, and z says how far that stands "
        "above shuffled labels. It tests the features and not the model, and adjusts for no "
        "confound."
    )
    return Display("Do the features carry the label?", pd.DataFrame(cells), note)


def confusion_display(table: pd.DataFrame, label: str) -> Display:
    table = table.sort_values("truth", ascending=False)
    cells = {
        "Speakers who are": table["truth"].map(dict(zip((1, 0), people(label), strict=True))),
        "Called positive": table["predicted_1"].map(_count),
        "Called negative": table["predicted_0"].map(_count),
        "Called rightly, %": with_interval(table, "right", points=True),
    }
    note = (
        "A speaker's recordings and repeats share one vote, so a count need not be whole. The "
        "intervals are 95%."
    )
    return Display("The confusion matrix, in speakers.", pd.DataFrame(cells), note)


def clinical_display(table: pd.DataFrame, prevalence: float | None) -> Display:
    aim = table["aimed_specificity"].map(lambda value: f"Set for {100 * value:g}% specificity")
    names = {"Threshold": aim.mask(table["threshold"] == "own", "The model's own")}
    cells = spread(names, table["metric"].map(title), with_interval(table, "value", points=True))
    share = f"{100 * table['prevalence'].iloc[0]:.3g}%"
    where = f"a prevalence of {share}"
    if prevalence is None:
        where = f"this corpus's prevalence of {share}, which the setting “prevalence” changes"
    note = (
        f"{INTERVALS} A predictive value is the share of positive, or of negative, results that "
        f"are right. They are for {where}. None of this is adjusted for confounds."
    )
    if (table["threshold"] != "own").any():
        note += (
            " The second threshold is set without the speakers who are tested, so the specificity "
            "that is reached can differ from the aim."
        )
    return Display("The model as a screening test.", cells, note)


def severity_display(table: pd.DataFrame, severity_name: str) -> Display:
    cells = {
        title(severity_name): table["group"],
        "Positive speakers": table["n"].astype(str),
        "Sensitivity": with_interval(table, "value", points=True),
    }
    return Display("Sensitivity by severity.", pd.DataFrame(cells), INTERVALS)


def reliability_display(table: pd.DataFrame) -> Display:
    cells = {
        "Risks": table["band"],
        "Speakers": table["n"].astype(str),
        "Predicted": table["predicted"].map(percent),
        "Observed": with_interval(table, "observed", points=True),
        "Brier score": table["brier"].map(lambda value: number(value, 3)),
    }
    note = (
        f"{INTERVALS} A speaker can fall in several fifths, in different repeats. The Brier score "
        "is the mean squared error of the risks."
    )
    return Display("Predicted risk against the share of positives.", pd.DataFrame(cells), note)


def _by_class(table: pd.DataFrame, count: str) -> pd.Series:
    """Such as `30 + 28`: the positives, then the negatives."""
    sizes = [table[f"{count}_{s}"].map(_whole).astype("str") for s in ("positive", "negative")]
    return sizes[0] + " + " + sizes[1]


def _whole(value: float) -> str:
    """Rounded down, so that 19.6 does not read as enough."""
    return MISSING if pd.isna(value) else str(int(value + 1e-9))


def _count(value: float) -> str:
    return number(value).removesuffix(".0")
