"""From the NUSD study's corpus and runs to its cohort, its predictions and its tables.

Risks and thresholds come from the dev speakers, so without a test set there is no fixed
specificity, reliability or decision curve. The verdict is judged recording by recording, and allows
for the headline's being the best of several settings on the same speakers.
"""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from voxaudit.corpora.attributes import LACKED, ONE_GROUP, attribute_table, traits
from voxaudit.corpora.confounds import check_named
from voxaudit.corpora.model import Problem
from voxaudit.corpora.problems import problem_table
from voxaudit.errors import InputError
from voxaudit.nusd.cohort import cohort_table, why_untrainable
from voxaudit.nusd.ensemble import (
    average_runs,
    by_speaker,
    is_unbiased,
    leakage_table,
    mean_gdv,
    scorable,
)
from voxaudit.progress import progress
from voxaudit.stats.f1 import compare_f1, f1_table
from voxaudit.stats.performance import Comparison, performance_table
from voxaudit.stats.permutation import holm
from voxaudit.stats.rates import uar
from voxaudit.stats.risk import log_odds, risk_columns
from voxaudit.tables import read_json, read_table
from voxaudit.tables.columns import checked_predictions, model_keys, of_model
from voxaudit.tables.results import stack

Table: TypeAlias = pd.DataFrame
SETTING = ["model", "setting"]
EVALUATION = ["set", "epoch", "headline"]


def cohort_problems(listed: Table, settings: Mapping[str, Any], segment_seconds: float) -> Table:
    label = settings["label"]
    check_named(listed, settings, label)
    _, skipped = attribute_table(listed, settings["subgroups"], label, settings["age_cutoff"])
    problems = [
        Problem("note", "", "", f"subgroup {name} is skipped: {reason}")
        for name, reason in skipped.items()
        if name != "site" or reason not in (LACKED, ONE_GROUP)
    ]
    cause = "shorter than a segment: it is padded with zeros and does not set the crop"
    short = listed.index[listed["seconds"] < segment_seconds]
    problems += [Problem("warning", "", name, cause) for name in short]
    if reason := why_untrainable(cohort_table(listed, label)):
        problems.append(Problem("warning", "", "", reason))
    return problem_table(problems)


def trainable_cohort(recordings: Table, label: str, recordings_file: str) -> Table:
    cohort = cohort_table(recordings, label)
    if reason := why_untrainable(cohort):
        raise InputError(f"{recordings_file}: {reason}.")
    return cohort


def ensembles(runs: Sequence[Mapping[str, Any]], paths: Sequence[str]) -> Table:
    """Each setting's votes at each epoch, averaged over its seeds. `runs` describes each file."""
    parts, keys = [], [*SETTING, "epoch"]
    for values, own in Table(runs).assign(path=paths).groupby(keys, sort=False)["path"]:
        table = average_runs([checked_predictions(read_table(path), path) for path in own])
        parts.append(table.assign(**dict(zip(keys, values, strict=True))))
    return pd.concat(parts, ignore_index=True)


def unbiased(votes: Table, reported: Sequence[str]) -> Table:
    """The reported settings' votes on speakers who chose no epoch.

    The headline is the setting with the best UAR by speakers.
    """
    rows = scorable(votes)
    rows = rows[is_unbiased(rows) & rows["setting"].isin(reported)]
    settings = [part for _, part in rows.groupby(SETTING, sort=False)]
    scores = [uar(*by_speaker(part)[["truth", "predicted"]].to_numpy().T) for part in settings]
    return rows.assign(
        headline=rows.index.isin(settings[int(np.argmax(np.round(scores, 12)))].index)
    )


def predictions(unbiased: Table, attributes: Table) -> Table:
    """For the evaluation. As in training, a speaker's recordings vote together."""
    # Recordings that differ in a subgroup stay apart. The first of each lot stands for it.
    lot = attributes.groupby([*attributes], dropna=False).ngroup() if attributes.size else {}
    rows = unbiased.assign(lot=unbiased["recording"].map(lot))
    keys = ["speaker", "truth", *model_keys(rows), "headline", "lot"]
    first = rows.drop_duplicates(keys)["recording"].to_numpy()
    table = by_speaker(rows, *keys[2:]).drop(columns="lot")
    return table.assign(recording=first, probability=True)


def headline(predictions: Table, votes: Table, specificity: float) -> Table:
    """Where the test set is reported, the dev speakers give its risks and its fixed threshold."""
    rows = predictions[predictions["headline"]].reset_index(drop=True)
    dev = by_speaker(of_model(votes, pd.Series({**rows.iloc[0], "set": "dev"})))
    if rows["set"].iloc[0] == "dev" or dev["truth"].nunique() < 2:
        return rows
    known = log_odds(dev["score"]), dev["truth"].to_numpy(dtype=int), dev["speaker"].to_numpy()
    return rows.assign(**risk_columns(log_odds(rows["score"]), known, specificity))


def headline_recordings(unbiased: Table) -> Table:
    """Not pooled by speaker, since each recording has its own age and site."""
    return unbiased[unbiased["headline"]].assign(best_of=unbiased.groupby(SETTING).ngroups)


def run_facts(runs: Sequence[Mapping[str, Any]], paths: Sequence[str]) -> Table:
    return Table({**run, **read_json(path)} for run, path in zip(runs, paths, strict=True))


def gdv(run_gdvs: Table, reported: Sequence[str]) -> Table:
    return _marked(mean_gdv(run_gdvs), reported)


def privacy(embeddings: Table, listed: Table, reported: Sequence[str], label: str) -> Table:
    """`embeddings` has each run's `model`, `setting` and `path`."""
    parts = []
    for model, runs in progress([*embeddings.groupby("model", sort=False)], "attacks"):
        index = pd.read_parquet(runs["path"].iloc[0]).index
        stacks = {
            setting: np.stack([pd.read_parquet(path).loc[index] for path in paths])
            for setting, paths in runs.groupby("setting", sort=False)["path"]
        }
        pieces = index.to_frame(index=False).join(traits(listed, label), on="recording")
        parts.append(({"model": model}, leakage_table(stacks, pieces)))
    return _marked(stack(parts), reported)


def _marked(table: Table, reported: Sequence[str]) -> Table:
    table.insert(2, "reported", table["setting"].isin(reported))
    return table


def score_table(predictions: pd.DataFrame, reported: Sequence[str]) -> pd.DataFrame:
    """F1, rates and AUC with intervals, for each setting, set and epoch of the `ensembles`."""
    keys, parts = ["model", "setting", *EVALUATION], []
    for values, rows in _evaluated(predictions).groupby(keys, sort=False):
        speakers = by_speaker(rows)
        table = pd.concat([f1_table(speakers), performance_table(speakers)], ignore_index=True)
        table["above_chance"] = table["above_chance"].where(table["p"].notna())
        counts = {"speakers": rows["speaker"].nunique(), "positive": speakers["truth"].sum()}
        labels = {**dict(zip(keys, values, strict=True)), "reported": values[1] in reported}
        parts.append(_prefixed(table.drop(columns="n"), {**labels, **counts}))
    return pd.concat(parts, ignore_index=True)


def comparison_table(predictions: pd.DataFrame, reported: Sequence[str]) -> pd.DataFrame:
    """Each pair of a model's reported settings in F1-AVG: the later one (A) less the earlier (B).

    Holm's correction runs over the pairs of all models, for each set and epoch.
    """
    keys, rows = ["model", *EVALUATION], []
    for values, group in _evaluated(predictions).groupby(keys, sort=False):
        frames = {name: by_speaker(part) for name, part in group.groupby("setting")}
        for b, a in combinations([name for name in reported if name in frames], 2):
            comparison = compare_f1(frames[a], frames[b]).set_index("metric").loc["f1_macro"]
            rows.append((*values, a, b, *comparison))
    table = pd.DataFrame(rows, columns=[*keys, "setting_a", "setting_b", *Comparison._fields])
    table["p_holm"] = table.groupby(EVALUATION)["p"].transform(lambda p: holm(p.to_numpy(float)))
    return table.astype({"n": int})


def _evaluated(predictions: pd.DataFrame) -> pd.DataFrame:
    rows = scorable(predictions)
    return rows.assign(headline=is_unbiased(rows))


def _prefixed(table: pd.DataFrame, labels: dict) -> pd.DataFrame:
    return table.assign(**labels)[[*labels, *table.columns]]
