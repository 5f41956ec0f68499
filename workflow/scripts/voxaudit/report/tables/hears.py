"""What the headline hears, and the headline beside the baseline of clinical measures."""

import pandas as pd

from voxaudit.report.cells import p_value, with_interval
from voxaudit.report.names import listed, title
from voxaudit.report.output import MISSING, Display, number

MEASURES = {
    "pitch": "pitch",
    "pitch_range": "pitch range",
    "pitch_sd": "pitch variation",
    "jitter": "jitter",
    "shimmer": "shimmer",
    "hnr": "harmonics-to-noise ratio",
    "cpps": "cepstral peak prominence",
    "f1": "first formant",
    "f2": "second formant",
    "speech_rate": "speech rate",
    "pauses": "time spent in pauses",
    "pause_length": "pause length",
}
BASELINE = "a plain regression on clinical measures"
METRICS = {"auc": "AUC", "r": "correlation"}


def measure_title(name: str) -> str:
    return MEASURES.get(name, name)


def alike(table: pd.DataFrame) -> str:
    """Such as `people of the same class, age and gender`."""
    return f"people of the same {listed(map(title, table['alike_in'].iloc[0].split(' and ')))}"


def hears_display(table: pd.DataFrame) -> Display:
    leads = table["group"] == table["measure"]
    cells = {
        "Measure": table["measure"].map(measure_title),
        "Correlation": with_interval(table, "r"),
        "p": table["p"].map(p_value),
        "Share of the accuracy, %": with_interval(
            table, "share", "share_low", "share_high", points=True
        ),
        "Moves with": table["group"].map(measure_title).mask(leads, MISSING),
        "Speakers": table["n"],
    }
    note = (
        f"Each correlation is of ranks, among {alike(table)}. The intervals are 95%, and p allows "
        "for the number of measures. A share is the part of the model's lead over chance that "
        "would go if the measure did not differ with the outcome. Shares overlap, so they do not "
        "add up, and a model that is not shown to beat chance has none. A measure that too few "
        "speakers have is left out."
    )
    return Display("The clinical measures that the score follows.", pd.DataFrame(cells), note)


def places(table: pd.DataFrame) -> pd.Series:
    if "corpus" in table:
        return table["corpus"]
    return (
        table["left_out"].map("the site {}".format, "ignore").astype(object).fillna("this corpus")
    )


def baseline_display(table: pd.DataFrame) -> Display:
    metric = METRICS[table["metric"].iloc[0]]
    cells = {
        "Tested on": places(table),
        "Speakers": table["n"],
        f"The model's {metric}": table["model"].map(lambda value: number(value, 2)),
        "The baseline's": table["baseline"].map(lambda value: number(value, 2)),
        "Difference": with_interval(table, "difference"),
        "p": table["p_holm"].map(p_value),
        "The model is": table["verdict"],
    }
    fitted = "on the main corpus alone" if "corpus" in table else "in the model's own folds"
    note = (
        f"The baseline is {BASELINE} of voice quality and, in running speech, of timing. It was "
        f"fitted {fitted}, with no tuning. Neither is adjusted for confounds. The intervals "
        "are 95% and paired by speaker, and p allows for the number of places."
    )
    where = " on other corpora" * ("corpus" in table)
    return Display(f"The model beside the clinical baseline{where}.", pd.DataFrame(cells), note)
