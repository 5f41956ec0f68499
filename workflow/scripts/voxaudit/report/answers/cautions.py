"""The report's warnings about a study's corpus."""

from dataclasses import dataclass

import pandas as pd

from voxaudit.corpora import flow
from voxaudit.report.cells import estimate
from voxaudit.report.names import title
from voxaudit.report.results import Results
from voxaudit.report.tables.corpus import SHORTCUTS
from voxaudit.shortcuts.verdicts import INFORMATIVE, RIVALS

RECORDING_CONDITIONS = ("sample_rate", "channels", "codec", "level_db")


@dataclass(frozen=True)
class Caution:
    text: str
    rivals: bool = False  # a shortcut that rivals the model, which goes at the top of the page


def cautions(results: Results, model: pd.DataFrame) -> list[Caution]:
    """`model` is the real model's performance table, indexed by metric."""
    return [
        *_shortcuts(results.table("shortcuts")),
        *_confounds(results.table("confounds"), model),
        *_recordings(results.table("flow")),
        *(Caution(f"{remark[0].upper()}{remark[1:]}.") for remark in results.remarks),
    ]


def _shortcuts(table: pd.DataFrame) -> list[Caution]:
    found = []
    for _, row in table[table["verdict"].isin([RIVALS, INFORMATIVE])].iterrows():
        rivals = row["verdict"] == RIVALS
        found.append(
            Caution(
                f"Given only {SHORTCUTS[row['shortcut']]}, a model reaches a UAR of "
                f"{estimate(row, 'uar')}. The speech model, at {row['model_uar']:.0%}, is "
                f"{'not shown to be better' if rivals else 'better, but may lean on this'}.",
                rivals,
            )
        )
    return found


def _confounds(table: pd.DataFrame, model: pd.DataFrame) -> list[Caution]:
    found = []
    for _, row in table[table["associated"].astype(bool)].iterrows():
        name, reached = title(row["column"]), model.loc[row["metric"]]
        rivals = bool(row["effect"] >= reached["low"])
        how = f", being {row['direction']} in positives" if pd.notna(row["direction"]) else ""
        meaning = "A model may detect that instead of the condition"
        if row["column"] in RECORDING_CONDITIONS:
            meaning = "The classes were recorded differently, and a model may detect just that"
        elif row["column"] not in ("age", "age_group", "gender", "depression", "seconds"):
            meaning = "If it marks a site or a recording batch, a model may detect just that"
        found.append(
            Caution(
                f"The label is confounded with {name}{how}: alone it gives "
                f"{estimate(row, 'effect')} in {title(row['metric'])}, and the speech model "
                f"{reached['value']:.0%}. {meaning}.",
                rivals,
            )
        )
    return found


def _recordings(table: pd.DataFrame) -> list[Caution]:
    count = table.groupby("stage")["n"].sum()
    left_out = count["found"] - count[flow.ANALYSED]
    copies, across = count[flow.DUPLICATES], count[flow.ACROSS_SPEAKERS]
    texts = {
        f"Duplicate audio: {copies} recordings equal another one.": copies,
        f"Of those, {across} are under another speaker's ID, which can put the same audio in "
        "training and test.": across,
        f"Left out: {left_out} of {count['found']} recordings. The cohort flow says why.": left_out,
        f"Recordings kept with a warning: {count[flow.WARNED]}. problems.tsv and "
        "decoding_warnings.tsv list them.": count[flow.WARNED],
    }
    return [Caution(text) for text, applies in texts.items() if applies]
