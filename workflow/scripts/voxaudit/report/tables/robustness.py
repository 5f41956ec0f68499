"""The layout of the tables on changed audio and on repeated recordings."""

import pandas as pd

from voxaudit.report.cells import p_value, percent, spread, with_interval
from voxaudit.report.names import listed, people, perturbation_title, title
from voxaudit.report.output import Display
from voxaudit.stats.intervals import ALPHA
from voxaudit.stats.robustness import FLIPPED


def change_display(table: pd.DataFrame) -> Display:
    marked = with_interval(table, "change", points=True) + (table["p_holm"] < ALPHA).map(
        {True: " *", False: ""}
    )
    columns = ("Δ " + table["metric"].map(title)).mask(
        table["metric"] == FLIPPED, "Decisions that flip"
    )
    cells = spread({"Change": table["perturbation"].map(perturbation_title)}, columns, marked)
    before = table.dropna(subset="before").drop_duplicates("metric")
    clean = listed(
        f"{title(row.metric)} is {row.before:{'.2f' if row.metric == 'auc' else '.0%'}}"
        for row in before.itertuples()
    )
    note = (
        f"In points, with paired 95% intervals over speakers. With the audio as it is, {clean}. A "
        "star marks a change that stands after Holm's correction. Only the tested audio is "
        "changed, before any denoising or normalising."
    )
    return Display("The headline, when the audio changes.", cells, note)


def gap_display(table: pd.DataFrame) -> Display:
    cells = {
        "Change": table["perturbation"].map(perturbation_title),
        "Attribute": table["attribute"].map(title),
        "A − B": table["group_a"] + " − " + table["group_b"],
        "Metric": table["metric"].map(title),
        "Δ in A": table["change_a"].map(percent),
        "Δ in B": table["change_b"].map(percent),
        "Difference": with_interval(table, "difference", points=True),
        "p (Holm)": table["p_holm"].map(p_value),
        "Verdict": table["verdict"],
    }
    note = "In points, with 95% intervals. Holm's correction covers this table."
    return Display("Whether a change costs one group more than another.", pd.DataFrame(cells), note)


def retest_display(table: pd.DataFrame, label: str) -> Display:
    cells = {
        "Among": table["among"].replace(
            dict(zip(("positives", "negatives"), people(label), strict=True))
        ),
        "Speakers": table["n"].astype(str),
        "Recordings": table["recordings"].astype(str),
        "ICC": with_interval(table, "icc"),
    }
    note = (
        "The intraclass correlation, ICC(1,1), with its 95% interval. It is 1 if a speaker's "
        "recordings all get one score, and 0 if they agree no better than strangers' do. Real "
        "change between two recordings lowers it too. Where the corpus names each recording's "
        "task, only recordings of one task are compared."
    )
    return Display("Test–retest reliability of the score.", pd.DataFrame(cells), note)
