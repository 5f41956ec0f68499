"""How each recording was made, as measured on the audio, and whether that differs by class."""

from itertools import compress

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression, Ridge

from voxaudit.audio.profile import UNLIKE
from voxaudit.audio.source import CLIPPED_SHARE, SAMPLE_RATE
from voxaudit.stats.added import has_folds, held_out_odds
from voxaudit.stats.association import association_table
from voxaudit.stats.folds import is_score
from voxaudit.stats.score_checks import FOLDS, held_out_estimates

FORMAT = ["sample_rate", "channels", "codec"]
# These can be symptoms, so the verdict does not adjust for them.
DELIVERY = ["seconds", "level_db", "pausing"]
QUALITY = ["clipping", "snr_db", "bandwidth"]
# A measure that fewer recordings have is a trait of a few voices, and not of the corpus.
MIN_COVERAGE = 0.1
BACKGROUND_PENALTY = 0.05
NARROW_HERTZ = 5000
# A recording stands out this many robust standard deviations under the median SNR, or with a
# format that under this share of the others have.
OUTLYING_SDS, RARE = 3, 0.05
CATEGORIES = ["sample_rate", "channels", "codec"]


def condition_table(
    labelled: pd.DataFrame, audio_index: pd.DataFrame, measures: pd.DataFrame
) -> pd.DataFrame:
    """A row for each labelled recording. `stands_out` says how it is unlike the others."""
    audio = audio_index.set_index("recording").loc[labelled.index, [*FORMAT, "level_db"]]
    measures = measures.reindex(labelled.index)
    measured = measures.reindex(columns=[*QUALITY, "top_cut", "pausing"])
    table = pd.concat([labelled[["recording", "seconds"]], audio, measured], axis=1)
    table = table.astype({"sample_rate": int, "channels": int})
    table["background"] = _background_score(labelled, _background_terms(measures))
    return table.assign(stands_out=_stands_out(table)).reset_index(drop=True)


def channel_columns(table: pd.DataFrame) -> pd.DataFrame:
    """By recording, what the verdict adjusts for: those of the conditions that vary."""
    table = table.set_index("recording")
    edges = [0, NARROW_HERTZ, SAMPLE_RATE / 2 - 1, np.inf]
    band = pd.cut(table["bandwidth"], edges, labels=["narrow", "cut", "full"]).astype(str)
    columns = {
        "<format>": _formats(table),
        "<band>": band.mask((band == "full") & (table["top_cut"] == 1), "trimmed"),
        "<background>": table["background"],
    }
    varied = {name: values for name, values in columns.items() if values.nunique() > 1}
    return pd.DataFrame(varied, index=table.index)


def _background_terms(measures: pd.DataFrame) -> pd.DataFrame:
    """Who has pauses at all can be a symptom, so a recording with none gets the median's."""
    quiet = measures.filter(regex=r"^quiet\.")
    paused = quiet.notna().any(axis=1)
    terms = measures.filter(["low_cut_db"])
    if paused.mean() >= MIN_COVERAGE:
        terms = terms.join(quiet)
    hissing = ~paused & (measures.get("hiss", 0) == 1)
    if hissing.mean() >= MIN_COVERAGE:
        # With no pause, a breathy voice raises the floor too. So it counts only over the range
        # in which this corpus's hiss was heard.
        low, high = measures["floor_db"][hissing].quantile([0.05, 0.9]) - [3, 0]
        terms = terms.assign(floor=measures["floor_db"].clip(low, high).mask(paused, low))
    terms = terms.fillna(terms.median())
    return terms.loc[:, terms.nunique() > 1]


def _background_score(labelled: pd.DataFrame, terms: pd.DataFrame) -> np.ndarray | float:
    truth, speaker = labelled["truth"].to_numpy(), pd.factorize(labelled["speaker"])[0]
    # All are in dB. A floor under the spread keeps a term that hardly varies from being magnified.
    scaled = ((terms - terms.mean()) / terms.std().clip(lower=3)).to_numpy()
    if terms.size and is_score(truth) and speaker.max() + 1 >= FOLDS:
        return held_out_estimates(Ridge(1 / BACKGROUND_PENALTY), scaled, truth, speaker).round(6)
    if terms.empty or is_score(truth) or not has_folds(truth == 1, speaker):
        return np.nan
    model = LogisticRegression(C=BACKGROUND_PENALTY, solver="newton-cholesky")
    return held_out_odds(model, scaled, truth == 1, speaker).round(6)


def _stands_out(table: pd.DataFrame) -> list[str | None]:
    formats = _formats(table)
    snr, narrow = (
        table["snr_db"],
        table["bandwidth"] * UNLIKE["bandwidth"] < table["bandwidth"].median(),
    )
    spread = 1.4826 * (snr - snr.median()).abs().median()
    reasons = {
        "clipped": table["clipping"] > CLIPPED_SHARE,
        "noisy": snr < snr.median() - OUTLYING_SDS * max(spread, 1),
        "narrow band": narrow,
        "rare format": formats.map(formats.value_counts(normalize=True)) < RARE,
    }
    return [
        ", ".join(compress(reasons, marks)) or None for marks in zip(*reasons.values(), strict=True)
    ]


def _formats(table: pd.DataFrame) -> pd.Series:
    return table.groupby(FORMAT).ngroup().astype(str)


def quality_table(table: pd.DataFrame, groups: pd.DataFrame) -> pd.DataFrame:
    """A row for each group of each column of `groups`, which is by recording.

    Its figures are means or counts over recordings. `n_snr` of them have a pause to measure in.
    """
    table, rows = table.set_index("recording"), []
    for attribute, values in groups.reindex(table.index).items():
        for group, own in table.groupby(values, observed=True):
            counts = {
                "n": len(own),
                "n_clipped": (own["clipping"] > CLIPPED_SHARE).sum(),
                "n_snr": own["snr_db"].count(),
                "n_stand_out": own["stands_out"].count(),
            }
            means = own[["snr_db", "bandwidth"]].mean()
            rows.append({"attribute": attribute, "group": str(group), **counts, **means})
    return pd.DataFrame(rows)


def confound_columns(
    recordings: pd.DataFrame, audio_index: pd.DataFrame, attributes: pd.DataFrame
) -> pd.DataFrame:
    """By recording: each column that might give the label away."""
    audio = audio_index.set_index("recording").loc[recordings.index]
    conditions = audio[CATEGORIES].convert_dtypes().astype(str).astype("category")
    numbers = recordings[["seconds", "age"]].assign(level_db=audio["level_db"])
    table = pd.concat([conditions, numbers, attributes.reindex(recordings.index)], axis=1)
    return table.loc[:, ~table.columns.duplicated()].dropna(axis=1, how="all")


def confound_table(cohort: pd.DataFrame, columns: pd.DataFrame) -> pd.DataFrame:
    """How well each column that varies predicts the label, with a speaker-level test."""
    varied = columns.loc[:, columns.nunique() > 1]
    return association_table(cohort[["speaker", "truth"]].join(varied), list(varied))


def crosstab(cohort: pd.DataFrame, columns: pd.DataFrame) -> pd.DataFrame:
    """Recordings of each class at each level of a column, or their mean if it is a number."""
    rows = []
    for name, values in columns.loc[cohort.index].items():
        negative, positive = (values[cohort["truth"] == truth] for truth in (0, 1))
        if isinstance(values.dtype, pd.CategoricalDtype):
            rows += [
                [name, level, (negative == level).sum(), (positive == level).sum()]
                for level in values.cat.categories
            ]
        else:
            rows.append([name, None, negative.count(), positive.count()])
            rows[-1] += [negative.mean(), positive.mean()]
    names = ["attribute", "group", "n_negative", "n_positive", "mean_negative", "mean_positive"]
    return pd.DataFrame([dict(zip(names, row, strict=False)) for row in rows], columns=names)
