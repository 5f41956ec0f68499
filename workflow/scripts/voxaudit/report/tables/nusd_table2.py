"""The layout of the second paper's Table 2, and of the checks beside it."""

import pandas as pd

from voxaudit.report.cells import percent, with_interval
from voxaudit.report.names import is_beta, method_title
from voxaudit.report.output import MISSING, Display, number


def table2_displays(table: pd.DataFrame, label: str) -> list[Display]:
    ours = table[table["source"] == "ours"]
    return [_as_in_the_paper(table, ours.iloc[0], label), _checks(ours)]


def _as_in_the_paper(table: pd.DataFrame, first: pd.Series, label: str) -> Display:
    # Each published row follows ours of the same model and method.
    method = table["setting"].mask(table["setting"].map(is_beta), "nusd")
    place = table.groupby([table["model"], method], sort=False, dropna=False).ngroup()
    table = table.loc[place.sort_values(kind="stable").index]
    negative, positive = ("ND", "D") if label == "depression" else ("0", "1")
    cells = {
        **_names(table),
        "Source": table["source"],
        "Parameters": [_truncated(count) for count in table["parameters"]],
        "F1-AVG ↑": [number(value, 4) for value in table["f1_avg"]],
        f"F1({negative}) ↑": [number(value, 4) for value in table["f1_nd"]],
        f"F1({positive}) ↑": [number(value, 4) for value in table["f1_d"]],
        "SID % ↓": table["sid_paper"].map(percent),
    }
    caption = (
        f"Detecting {label} by Wang et al.'s (2023) protocol, on {first['dev_speakers']} dev "
        f"speakers ({first['dev_positive']} positive)."
    )
    note = (
        "Each run's epoch is chosen on these same dev speakers, so F1 is optimistic. SID is a "
        "speaker probe fitted on the baseline's embeddings, which a mere change of seed defeats. "
        "The next table gives the checks on both."
    )
    if (table["source"] == "published").any():
        note += " Published rows are Wang, Ravi and Alwan's (2023), on DAIC-WOZ's 35 dev speakers."
    return Display(caption, pd.DataFrame(cells), note, "Table 2")


def _checks(ours: pd.DataFrame) -> Display:
    first = ours.iloc[0]
    cells = {
        **_names(ours),
        "Dev, epoch chosen on dev": with_interval(ours, "f1_avg", "f1_avg_low", "f1_avg_high"),
        "Dev, last epoch": [number(value, 2) for value in ours["f1_avg_last"]],
        "Test": with_interval(ours, "f1_avg_test", "f1_avg_test_low", "f1_avg_test_high"),
        "SID, fixed probe": ours["sid_paper"].map(percent),
        "Reseeded": ours["sid_reseeded"].map(percent),
        "Refitted": ours["sid_refitted"].map(percent),
        "Chance": ours["sid_chance"].map(percent),
        "Linear": ours["sid_linear"].map(percent),
    }
    test = "There is no labelled test set with both classes."
    if pd.notna(first["test_speakers"]):
        test = f"The test set has {first['test_speakers']} speakers."
    probes = f"The probes were skipped: each {first['sid_skipped']}."
    if pd.isna(first["sid_skipped"]):
        probes = (
            f"The probes tell {first['sid_speakers']} unseen speakers apart. Reseeded: the fixed "
            "probe on a baseline of another seed, which protects nobody. Refitted: the same probe, "
            "fitted on this row's embeddings. Linear: a refitted linear discriminant, among "
            "speakers of one gender, label and site, for which chance is "
            f"{percent(first['sid_linear_chance'])}."
        )
    caption = "The checks: F1-AVG with 95% intervals, and speaker identification in percent."
    return Display(caption, pd.DataFrame(cells), f"{test} {probes}")


def _truncated(count: int) -> str:
    if pd.isna(count):
        return MISSING
    return f"{count // 10**3}k" if count < 10**7 else f"{count // 10**6}M"


def _names(table: pd.DataFrame) -> dict[str, pd.Series]:
    return {
        "Model": table["architecture"],
        "Input": table["input"],
        "Method": table["setting"].map(method_title),
    }
