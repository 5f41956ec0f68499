"""The layout of the NUSD study's tables, Table 2 aside."""

import pandas as pd

from voxaudit.report.cells import p_value, percent, spread, with_interval
from voxaudit.report.names import EVALUATIONS, layer_title, method_title, model_title
from voxaudit.report.output import Display, number
from voxaudit.report.tables import checks

ATTACKS = {
    "paper_probe": "Fixed probe",
    "paper_probe_refitted": "Refitted",
    "linear_probe": "Linear",
    "nonlinear_probe": "Non-linear",
    "verification": "EER",
    "gender": "Gender UAR",
}


def score_display(scores: pd.DataFrame) -> Display:
    rows = scores[scores["metric"] == "f1_macro"]
    cells = spread(_names(rows), _evaluation(rows), with_interval(rows, "value"))
    note = "The dev score of an epoch that was chosen on dev is optimistic; the others are not."
    return Display("F1-AVG of every setting, with 95% intervals over speakers.", cells, note)


def comparison_display(table: pd.DataFrame) -> Display:
    pairs = zip(table["setting_a"], table["setting_b"], strict=True)
    cells = {
        "Model": table["model"].map(model_title),
        "Comparison": [f"{method_title(a)} − {method_title(b)}" for a, b in pairs],
        "Speakers and epoch": _evaluation(table),
        "Δ F1-AVG": with_interval(table, "difference"),
        "p": table["p"].map(p_value),
        "p (Holm)": table["p_holm"].map(p_value),
    }
    note = (
        "Intervals and tests are over speakers, for these trained networks. Holm's correction "
        "covers all pairs on the same speakers and epoch."
    )
    return Display("Paired comparisons between methods.", pd.DataFrame(cells), note)


def gap_display(gaps: pd.DataFrame) -> Display:
    """Every setting's gaps in one table."""
    each = checks.gap_displays(gaps)
    cells = pd.DataFrame(_names(gaps)).join(pd.concat(display.cells for display in each))
    return Display(f"Gaps between subgroups ({_evaluation(gaps).iloc[0]}).", cells, each[0].note)


def group_display(groups: pd.DataFrame) -> Display:
    return checks.group_display(groups)


def privacy_display(table: pd.DataFrame) -> Display:
    attacks = table["attack"].map(ATTACKS)
    cells = spread(_names(table), attacks, with_interval(table, "value", points=True))
    each = table.drop_duplicates("attack")
    cells.loc[len(cells)] = ["Chance", "", *each["chance"].map(percent)]
    cells.loc[len(cells)] = ["Traits alone", "", *each["gender_alone"].map(percent)]
    note = (
        "The fixed probe, which is Wang et al.'s (2023), is fitted on the baseline of the same "
        "seed; every other attacker is fitted on the row's own embeddings. "
        f"{checks.attack_note(table, ATTACKS)}"
    )
    caption = (
        f"What attackers learn of {table['speakers'].max()} unseen speakers from one segment's "
        "embedding, in percent, with 95% intervals."
    )
    return Display(caption, cells, note)


def gdv_display(table: pd.DataFrame, label: str) -> Display:
    rows = table[table["reported"]]
    names = {
        "Model": rows["model"].map(model_title),
        "Classes": rows["target"].replace({"label": label}),
        "Layer": rows["layer"].map(layer_title),
    }
    values = rows["gdv"].map(lambda value: number(value, 3))
    cells = spread(names, rows["setting"].map(method_title), values)
    return Display("Layer-wise GDV, the mean over seeds. Higher is better separated.", cells)


def run_display(runs: pd.DataFrame) -> Display:
    def span(values: pd.Series, digits: int) -> str:
        return "–".join(dict.fromkeys(number(v, digits) for v in (values.min(), values.max())))

    settings = runs.assign(**_names(runs)).groupby(["Model", "Method"], sort=False)
    cells = pd.DataFrame(
        {
            "Seeds": settings.size(),
            "Selected epoch": settings["selected_epoch"].agg(span, 0),
            "Dev F1-AVG, selected": settings["dev_f1_selected"].agg(span, 2),
            "Dev F1-AVG, last": settings["dev_f1_last"].agg(span, 2),
        }
    )
    first = runs.iloc[0]
    note = (
        f"Runs last {first['epochs']} epochs, on {first['segments_per_class']} segments a class "
        f"from crops of {number(first['crop_seconds'])} s. "
        f"{first['recordings_under_crop'] or 'None'} of the training recordings were shorter than "
        "the crop. Any such recording is used whole."
    )
    return Display("Single runs, as the range over seeds.", cells.reset_index(), note)


def _names(table: pd.DataFrame) -> dict[str, pd.Series]:
    return {"Model": table["model"].map(model_title), "Method": table["setting"].map(method_title)}


def _evaluation(table: pd.DataFrame) -> pd.Series:
    keys = zip(table["set"], table["epoch"], strict=True)
    return pd.Series([EVALUATIONS[key] for key in keys], table.index, dtype=str)
