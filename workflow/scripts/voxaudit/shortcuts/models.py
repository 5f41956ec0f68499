"""Models that never hear the participant speak, tested on the real model's splits."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from voxaudit.errors import Skipped
from voxaudit.stats.folds import speaker_folds
from voxaudit.stats.intervals import ALPHA
from voxaudit.stats.performance import compare_uar, performance_table
from voxaudit.stats.permutation import holm

RIVALS = "rivals the model"
INFORMATIVE = "above chance"
NOT_SHOWN = "not shown"
SKIPPED = "skipped"
MIN_COVERAGE = 0.1
COLUMNS = [
    *("shortcut", "n", "uar", "low", "high", "p", "model_uar"),
    *("model_lead", "lead_low", "lead_high", "recordings_lacking", "skipped"),
    *("negatives_having", "positives_having"),
]

# A shortcut's features by recording, or why it has none.
Probe: TypeAlias = pd.DataFrame | Skipped
# Training rows, and the real model's predictions for the rows that it was then tested on.
Split = tuple[pd.DataFrame, pd.DataFrame]


def read_measures(shards: Iterable[str | Path]) -> pd.DataFrame:
    return pd.concat(map(pd.read_parquet, shards))


def model_splits(rows: pd.DataFrame, labelled: pd.DataFrame) -> list[Split]:
    """Those behind a model's predictions, which have `fold`s or are of one held-out `set`."""
    if "set" in rows:
        return [(labelled[labelled["split"] == "train"], rows)]
    if "fold" not in rows:  # a supplied model has none, and the shortcuts need some
        numbers = np.empty(len(rows), dtype=int)
        for fold in speaker_folds(rows["speaker"], rows["truth"], folds=5, repeats=1, seed=0):
            numbers[fold.test] = fold.fold
        rows = rows.assign(repeat=0, fold=numbers)
    return [
        (repeat[~repeat["speaker"].isin(tested["speaker"])], tested)
        for _, repeat in rows.groupby("repeat")
        for _, tested in repeat.groupby("fold")
    ]


def shortcut_features(
    recordings: pd.DataFrame, measures: pd.DataFrame, label: str, *, denoised: bool
) -> dict[str, Probe]:
    def measured(name: str, what: str) -> Probe:
        table = measures.filter(regex=rf"^{name}\.").reindex(recordings.index)
        have = int(table.notna().any(axis=1).sum())
        if have >= MIN_COVERAGE * len(table):
            return table
        return Skipped(f"{have} of {len(table)} recordings have enough {what}, and a tenth must")

    people = pd.get_dummies(recordings[["age"] if label == "gender" else ["age", "gender"]])
    people = people.astype(float).loc[:, people.nunique() > 1]
    lengths = np.log(recordings[["seconds"]])
    return {
        "demographics": people
        if people.size
        else Skipped("the corpus has no ages or genders that differ"),
        "duration": lengths if np.ptp(lengths) else Skipped("all recordings are equally long"),
        "non_speech_raw": measured("pauses_raw", "pauses"),
        "non_speech_denoised": measured("pauses_clean", "pauses")
        if denoised
        else Skipped("nothing is denoised"),
        "interviewer": measured("interviewer", "audio of an interviewer"),
    }


def shortcut_table(shortcuts: dict[str, Probe], splits: Sequence[Split]) -> pd.DataFrame:
    """Each shortcut's UAR, and the real model's lead over it on the same speakers.

    A shortcut is above chance after Holm's correction over the table. It rivals the model when,
    on top of that, the model is not shown to be better.
    """
    real = pd.concat([tested for _, tested in splits])
    rows: list[dict[str, Any]] = []
    for name, features in shortcuts.items():
        if not isinstance(features, pd.DataFrame):
            rows.append({"shortcut": name, "skipped": str(features)})
            continue
        guessed = pd.concat([_predict(features, *split) for split in splits])
        uar = performance_table(guessed).set_index("metric").loc["uar"]
        lead = compare_uar(real, guessed)
        values = [name, *uar[["n", "value", "low", "high", "p"]], lead.value_a]
        values += [lead.difference, lead.low, lead.high, features.isna().all(axis=1).sum(), None]
        having = features.notna().any(axis=1)[real["recording"]].to_numpy()
        values += [having[real["truth"] == truth].mean() for truth in (0, 1)]
        rows.append(dict(zip(COLUMNS, values, strict=True)))
    table = pd.DataFrame(rows, columns=COLUMNS).astype(
        {"n": "Int64", "recordings_lacking": "Int64"}
    )
    table["p_holm"] = holm(table["p"].to_numpy(dtype=float))
    above = table["p_holm"] < ALPHA
    cases = [table["skipped"].notna(), above & (table["lead_low"] <= 0), above]
    return table.assign(verdict=np.select(cases, [SKIPPED, RIVALS, INFORMATIVE], NOT_SHOWN))


def _predict(features: pd.DataFrame, training: pd.DataFrame, tested: pd.DataFrame) -> pd.DataFrame:
    # Class weights, because a model tuned for accuracy can hide a shortcut behind the majority.
    model = make_pipeline(
        # Who lacks pauses is a clue too: noise in one class can drown all of them.
        SimpleImputer(keep_empty_features=True, add_indicator=True),
        StandardScaler(),
        LogisticRegression(class_weight="balanced", max_iter=1000),
    )
    model.fit(features.loc[training["recording"]].to_numpy(), training["truth"])
    unseen = features.loc[tested["recording"]].to_numpy()
    return tested.assign(score=model.predict_proba(unseen)[:, 1], predicted=model.predict(unseen))
