"""The layout of the tables of a model that estimates a score."""

from dataclasses import replace

import pandas as pd

from voxaudit.report.cells import in_units, p_value, spread, with_interval, with_units
from voxaudit.report.guesses import note_on
from voxaudit.report.names import listed, model_titles, perturbation_title, title
from voxaudit.report.output import Display, number
from voxaudit.report.tables.external import by_corpus, not_tested
from voxaudit.stats.verdicts import MIN_TO_TELL

INTERVALS = "The intervals are 95%, over speakers."
TERMS = (
    "Concordance is 1 only if every estimate equals the true score. RMSE is the root of the mean "
    "squared error, and MAE is the mean absolute error. Both are in the score's own unit."
)
BIAS = "A bias above zero means that the estimates are too high."
CORRELATIONS = ("ccc", "spearman", "r", "between", "within", "slope")
CHANGES = {
    "between": "Correlation between people",
    "within": "Correlation within a person",
    "slope": "Change in the estimate for a true change of 1",
    "noise": "SD of one person's estimates",
    "smallest_shift": "Smallest shift in the estimate that is beyond noise",
    "smallest_change": "Smallest true change that it can detect",
}


def with_intervals(table: pd.DataFrame, value: str = "value", ends: str = "") -> pd.Series:
    names = value, f"{ends}low", f"{ends}high"
    plain = table["metric"].isin(CORRELATIONS)
    return with_interval(table, *names, chance=0).where(plain, with_units(table, *names))


def _heading(metric: str) -> str:
    return title(metric)[0].upper() + title(metric)[1:]


def _metrics(table: pd.DataFrame, names: dict[str, pd.Series]) -> pd.DataFrame:
    keys = names | {"Speakers": table["n"].map(lambda n: number(n, 0))}
    return spread(keys, table["metric"].map(_heading), with_intervals(table))


def agreement_display(table: pd.DataFrame) -> Display:
    return Display("How close the estimates are.", _metrics(table, {}), f"{TERMS} {INTERVALS}")


def _baseline(name: str) -> str:
    return name if name == "the mean" else f"{listed(map(title, name.split(' and ')))} alone"


def baseline_display(table: pd.DataFrame) -> Display:
    cells = {
        "Against": table["baseline"].map(_baseline),
        "Measure": table["metric"].map(title),
        "Speakers": table["n"].astype(str),
        "Its own": with_intervals(table),
        "The model does better by": with_intervals(table, "gain", "gain_"),
    }
    note = f"Each guess is tested on speakers who had no part in fitting it. {INTERVALS}"
    return Display("The model against guesses that use no speech.", pd.DataFrame(cells), note)


def adjusted_display(table: pd.DataFrame) -> Display:
    cells = {
        "Confound": table["confound"].map(title).replace("all", "all together"),
        "Taken as a": table["kind"].fillna(""),
        **_adjusted(table),
        "Fall": with_interval(table, "fall", "fall_low", "fall_high", chance=0),
        "p, works beyond": table["p_beyond"].map(p_value),
        "p, uses it": table["p_uses"].map(p_value),
        "Verdict": table["verdict"],
    }
    note = (
        "The adjusted correlation, with its 95% interval, compares people who are alike in the "
        "confound. Effective speakers are how many that comparison is worth, and a verdict needs "
        f"{MIN_TO_TELL}. A model works beyond a confound at a one-sided p under 0.025, and only "
        "then does its interval lie above zero. It uses one if its estimates vary with it at equal "
        "true score. Whoever lacks a confound is left out of its rows. The report's verdict is "
        "that of the last row."
    )
    return Display("The model before and after adjusting for confounds.", pd.DataFrame(cells), note)


def _adjusted(table: pd.DataFrame) -> dict[str, pd.Series]:
    return {
        "Speakers": table["n"].map(lambda n: number(n, 0)),
        "Effective speakers": table["n_effective"].map(lambda n: number(n, 0)),
        "Correlation": table["r"].map(lambda value: number(value, 2)),
        "Adjusted": with_interval(table, "adjusted_r", chance=0),
    }


def patients_display(table: pd.DataFrame) -> Display:
    cells = {"Among": table["among"], **_adjusted(table), "Verdict": table["verdict"]}
    note = (
        "A model can follow a score just by telling patients from controls, which earns it nothing "
        f"here. The confounds are the verdict's. {INTERVALS}"
    )
    return Display("The model within each class.", pd.DataFrame(cells), note)


def change_display(table: pd.DataFrame) -> Display:
    cells = {
        "Measure": table["metric"].map(CHANGES),
        "Speakers": table["n"].astype(str),
        "Value": with_intervals(table),
        "Verdict": table["verdict"].astype("str").fillna(""),
    }
    note = (
        "Within a person, each visit is set against that person's own mean. An unchanged person's "
        "two estimates differ by less than the smallest shift 95% of the time. Nothing is adjusted "
        f"for, so anything that drifts with time can pass for change. {INTERVALS}"
    )
    return Display("Between people, and within one.", pd.DataFrame(cells), note)


def sites_display(table: pd.DataFrame) -> Display:
    table, note = table.dropna(subset="site"), f"{BIAS} {INTERVALS} Nothing is adjusted for."
    if table["p_differ"].notna().any():
        note += (
            f" In the test that the correlations differ, p is {p_value(table['p_differ'].max())}."
        )
    return Display("The model within each site.", _metrics(table, {"Site": table["site"]}), note)


def hold_out_display(table: pd.DataFrame) -> Display:
    cells = _metrics(table, {"Site": table["left_out"]})
    return Display("Each site, with nothing fitted to its speakers.", cells, f"{BIAS} {INTERVALS}")


def cells_display(table: pd.DataFrame) -> Display:
    cells = _metrics(table, {"Model": model_titles(table), "It is": table["selection"]})
    return Display("Single models, in cross-validation.", cells, INTERVALS)


def model_display(table: pd.DataFrame) -> Display:
    cells = {
        "Model": model_titles(table) + table["headline"].map({True: " (headline)", False: ""}),
        "Concordance": table["ccc"].map(lambda value: number(value, 2)),
        "RMSE": table["rmse"].map(in_units),
    }
    if "verdict" in table:
        adjusted = with_interval(table, "adjusted_r", chance=0)
        cells |= {"Adjusted correlation": adjusted, "Verdict": table["verdict"]}
    note = (
        "A supplied model's output is taken as its estimate, as it is. The verdicts are not "
        "corrected for the number of models."
    )
    return Display("Every model that was evaluated.", pd.DataFrame(cells), note)


def gap_display(table: pd.DataFrame) -> Display:
    cells = {
        "Attribute": table["attribute"].map(title),
        "A − B": table["group_a"] + " − " + table["group_b"],
        "Speakers": table["n_a"].astype(str) + " + " + table["n_b"].astype(str),
        "Measure": table["metric"].map(title),
        "Gap as it is": table["raw_gap"].map(in_units),
        "Gap at equal true score": with_units(table, "gap"),
        "p (Holm)": table["p_holm"].map(p_value),
        "Could hide": table["detectable_holm"].map(in_units),
        "Verdict": table["verdict"],
    }
    if "perturbation" in table:
        cells = {"With": table["perturbation"].map(perturbation_title), **cells}
    note = (
        "Estimates are drawn toward the mean, so a group that is more ill looks underrated. Only "
        f"the gap at equal true score is therefore tested. {BIAS} {INTERVALS}{note_on(table)}"
    )
    return Display("Gaps between subgroups, in the score's unit.", pd.DataFrame(cells), note)


def perturbation_gap_display(table: pd.DataFrame) -> Display:
    return replace(gap_display(table), caption="How far each change moves the gaps.")


def group_display(table: pd.DataFrame) -> Display:
    names = {"Attribute": table["attribute"].map(title), "Group": table["group"]}
    cells = _metrics(table, names | {"Mean true score": table["truth"].map(in_units)})
    return Display("Each subgroup, as it is.", cells, f"{BIAS} {INTERVALS}")


def perturbation_display(table: pd.DataFrame) -> Display:
    def shown(name: str) -> pd.Series:
        plain = table[name].map(lambda value: number(value, 2))
        return plain.where(table["metric"].isin(CORRELATIONS), table[name].map(in_units))

    cells = {
        "With": table["perturbation"].map(perturbation_title),
        "Measure": table["metric"].map(title),
        "Before": shown("before"),
        "After": shown("after"),
        "Change": with_intervals(table, "change"),
        "p (Holm)": table["p_holm"].map(p_value),
    }
    note = f"Each recording is scored again by the fit that had not seen it. {INTERVALS}"
    return Display("The model on changed audio.", pd.DataFrame(cells), note)


def confound_display(table: pd.DataFrame) -> Display:
    cells = {
        "Column": table["column"].map(title),
        "Correlation": table["r"].map(lambda value: number(value, 2)),
        "p (Holm)": table["p_holm"].map(p_value),
        "Verdict": table["associated"].map({True: "goes with the score", False: "not shown"}),
    }
    note = "A category's correlation has no sign."
    return Display("How closely one column goes with the true score.", pd.DataFrame(cells), note)


def external_display(table: pd.DataFrame) -> Display:
    notes = [
        "Nothing was fitted here. A good correlation with a poor concordance means that the "
        f"ranking carries over and the scale does not. {BIAS} {INTERVALS}",
        *not_tested(table),
    ]
    cells = _metrics(table, {"Corpus": table["corpus"]})
    return Display("The headline on each external corpus.", cells, " ".join(notes))


def external_adjusted_display(table: pd.DataFrame) -> Display:
    caption = "Each external corpus, before and after adjusting for its own confounds."
    return by_corpus(table, adjusted_display, caption)


def external_gap_display(table: pd.DataFrame) -> Display:
    return by_corpus(table, gap_display, "Gaps in each external corpus.")


def external_group_display(table: pd.DataFrame) -> Display:
    return by_corpus(table, group_display, "Each subgroup of each external corpus.")


def external_confound_display(table: pd.DataFrame) -> Display:
    caption = "How closely one column goes with the true score, in each external corpus."
    return by_corpus(table, confound_display, caption)
