"""The layout of the tables on other sites, and on the models that a user supplies."""

from collections.abc import Callable
from dataclasses import replace

import pandas as pd

from voxaudit.report.cells import percent, spread, with_interval
from voxaudit.report.names import model_titles, title
from voxaudit.report.output import MISSING, Display, number, quoted
from voxaudit.report.tables import checks, corpus, headline

RATES = (
    "Percent, with 95% intervals over speakers, whose number is in round brackets. A dash marks a "
    "rate that needs a class which is absent, or that an archive withholds."
)


def _rates(table: pd.DataFrame, heading: str, names: pd.Series) -> pd.DataFrame:
    values = with_interval(table, "value", points=True) + " (" + table["n"].astype(str) + ")"
    values = values.where(table["value"].notna(), MISSING)
    return spread({heading: names}, table["metric"].map(title), values)


def not_tested(table: pd.DataFrame) -> list[str]:
    rows = table.dropna(subset="not_tested").drop_duplicates("corpus").itertuples()
    return [f"It was not tested on {row.corpus}: {quoted(row.not_tested)}." for row in rows]


def external_display(table: pd.DataFrame) -> Display:
    notes = [
        f"{RATES} Neither the model nor its threshold was fitted here. A good AUC with a "
        "poor UAR means that the ranking carries over and the threshold does not.",
        *not_tested(table),
    ]
    cells = _rates(table, "Corpus", table["corpus"])
    return Display("The headline on each external corpus.", cells, " ".join(notes))


def site_display(table: pd.DataFrame) -> Display:
    cells = _rates(table, "Site", table["left_out"])
    return Display("Each site, with nothing fitted to its speakers.", cells, RATES)


def by_corpus(
    table: pd.DataFrame, lay_out: Callable[[pd.DataFrame], Display], caption: str
) -> Display:
    """The main corpus's layout of a table, after a column for the corpus."""
    parts = {name: lay_out(rows) for name, rows in table.groupby("corpus", sort=False)}
    cells = pd.concat({name: part.cells for name, part in parts.items()}, names=["Corpus"])
    cells = cells.reset_index("Corpus").drop(columns="Model", errors="ignore").fillna(MISSING)
    return replace(next(iter(parts.values())), caption=caption, cells=cells)


def adjusted_display(table: pd.DataFrame) -> Display:
    caption = "Each external corpus, before and after adjusting for its own confounds."
    return by_corpus(table, headline.adjusted_display, caption)


def calibration_display(table: pd.DataFrame) -> Display:
    display = by_corpus(table, headline.reliability_display, "Calibration on each external corpus.")
    note = (
        "Percent, with 95% intervals over speakers. The risks are for the training set's share of "
        "patients, so another share alone sets them apart from what is observed. The Brier score "
        "is their mean squared error."
    )
    return replace(display, note=note)


def gaps_display(table: pd.DataFrame) -> Display:
    display = by_corpus(
        table, lambda rows: checks.gap_displays(rows)[0], "Gaps in each external corpus."
    )
    return replace(display, note=display.note.replace("this table", "each corpus"))


def subgroups_display(table: pd.DataFrame) -> Display:
    return by_corpus(table, checks.group_display, "Each subgroup of each external corpus.")


def confounds_display(table: pd.DataFrame) -> Display:
    caption = "How well one column alone predicts the label, in each external corpus."
    return by_corpus(table, corpus.confound_display, caption)


def flow_display(table: pd.DataFrame) -> Display:
    return by_corpus(table, corpus.flow_display, "From each external corpus to its test.")


def differences_display(table: pd.DataFrame) -> Display:
    cells = {
        "Corpus": table["corpus"],
        "Aspect": table["aspect"],
        "Main corpus": table["main"].fillna(""),
        "This corpus": table["external"],
        "Warning": table["warned"].map({True: "yes", False: ""}),
    }
    note = (
        "Speakers are matched by their IDs, and audio by its content. Bandwidth and length are "
        "medians, and bandwidth is counted up to 8,000 Hz."
    )
    return Display("Each external corpus beside the main one.", pd.DataFrame(cells), note)


def model_display(table: pd.DataFrame) -> Display:
    cells = {
        "Model": model_titles(table) + table["headline"].map({True: " (headline)", False: ""}),
        "UAR, %": table["uar"].map(percent),
        "AUC": table["auc"].map(lambda value: number(value, 2)),
    }
    if "verdict" in table:
        cells |= {"Adjusted AUC": with_interval(table, "adjusted_auc"), "Verdict": table["verdict"]}
    note = (
        "A supplied model scores everyone as it is, and the others are cross-validated. The "
        "verdicts are not corrected for the number of models."
    )
    return Display("Every model that was evaluated.", pd.DataFrame(cells), note)
