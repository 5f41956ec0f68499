"""The layout of both studies' tables on the corpus: shortcuts, confounds and the cohort flow."""

import pandas as pd

from voxaudit.report.cells import p_value, with_interval
from voxaudit.report.names import counted, title
from voxaudit.report.output import MISSING, Display, number, quoted

SHORTCUTS = {
    "demographics": "age and gender",
    "duration": "the recording's length",
    "non_speech_raw": "the pauses, before denoising",
    "non_speech_denoised": "the pauses, after denoising",
    "interviewer": "the interviewer",
}


def shortcut_display(table: pd.DataFrame) -> Display:
    cells = {
        "Given only": table["shortcut"].map(SHORTCUTS),
        "UAR": with_interval(table, "uar", points=True),
        "p (Holm)": table["p_holm"].map(p_value),
        "The model's lead": with_interval(
            table, "model_lead", "lead_low", "lead_high", points=True
        ),
        "Verdict": table["verdict"],
    }
    notes = [
        "Percent, with 95% intervals over speakers, on the real model's own splits. A shortcut "
        "that rivals the model may be as accurate, which does not show that the model uses it. The "
        "verdict beyond the confounds tests that."
    ]
    notes += [
        f"The test of {SHORTCUTS[row.shortcut]} is skipped: {quoted(row.skipped)}."
        for row in table.dropna(subset="skipped").itertuples()
    ]
    notes += [
        f"There is too little of {SHORTCUTS[row.shortcut]} in "
        f"{counted(row.recordings_lacking, 'recording')}."
        for row in table[table["recordings_lacking"].fillna(0) > 0].itertuples()
    ]
    return Display("Shortcuts.", pd.DataFrame(cells), " ".join(notes))


def confound_display(table: pd.DataFrame) -> Display:
    cells = {
        "Column": table["column"].map(title),
        "Measure": table["metric"].map(title),
        "Effect": with_interval(table, "effect", points=True),
        "Positives are": table["direction"].astype("str").fillna(""),
        "p (Holm)": table["p_holm"].map(p_value),
        "Verdict": table["associated"].map({True: "predicts the label", False: "not shown"}),
    }
    note = "Percent, where 50 is chance, with 95% intervals over speakers."
    return Display("How well one column alone predicts the label.", pd.DataFrame(cells), note)


def crosstab_display(table: pd.DataFrame) -> Display:
    def side(name: str) -> pd.Series:
        means = table[f"mean_{name}"].map(number)
        return table[f"n_{name}"].astype(str).where(table["group"].notna(), means)

    cells = {
        "Column": table["attribute"].map(title),
        "Value": table["group"].fillna("mean"),
        "Negative recordings": side("negative"),
        "Positive recordings": side("positive"),
    }
    return Display(
        "The label against each column: counts of recordings, or their mean.", pd.DataFrame(cells)
    )


def flow_display(table: pd.DataFrame) -> Display:
    cells = {
        "Stage": table["stage"],
        "Reason": table["reason"].fillna(MISSING),
        "Count": [
            counted(n, "speaker" if stage == "speakers" else "recording")
            for n, stage in zip(table["n"], table["stage"], strict=True)
        ],
    }
    return Display("From the corpus to the analysis.", pd.DataFrame(cells))
