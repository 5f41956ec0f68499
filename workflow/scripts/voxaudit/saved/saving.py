"""The audit's headline as the files of a saved model, checked against the fit that they keep."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from voxaudit.audio.prepare import prepare
from voxaudit.audio.profile import audio_profile, even_sample
from voxaudit.audio.source import BadAudio, Source
from voxaudit.audit.copies import with_copies
from voxaudit.audit.procedure import Procedure
from voxaudit.audit.rating import Rater
from voxaudit.audit.tasks import ANY, Fused, by_model, own_tasks
from voxaudit.audit.validation import Fit
from voxaudit.corpora.decisions import DECISION, TASK
from voxaudit.errors import InputError
from voxaudit.features.fetch import weights_digest
from voxaudit.features.names import BASELINES, CLINICAL, FUSION
from voxaudit.features.stored import Features, stacked_layers
from voxaudit.saved import tasks
from voxaudit.saved.audit import as_saved, as_shareable
from voxaudit.saved.extraction import EXACT, load_measure, precision_of
from voxaudit.saved.folder import Saved, files, usual_audio
from voxaudit.saved.judging import known_sounds, widest_limits
from voxaudit.saved.privacy import require_enough_speakers
from voxaudit.saved.reference import Measure, tolerance, with_reference
from voxaudit.tables import read_json
from voxaudit.tables.results import read_unless_skipped

RECORDINGS_TRIED = 3
ROUNDING = 1e-4


def model_files(
    final: Fit,
    candidates: Features,
    everyone: pd.DataFrame,
    encoder_files: Mapping[str, str],
    specificity: float,
    common_facts: Mapping[str, Any],
    overall: pd.DataFrame,
    adjusted_file: str,
    corpus: Mapping[str, Any],
    exact_model: bool,
) -> dict[str, object]:
    stored, encoder = candidates[final.cell[:2]], final.cell.feature.removesuffix(FUSION)
    facts = {**common_facts, "study": "audit", "specificity": specificity}
    facts |= {
        "speakers": everyone["speaker"].nunique(),
        "layers": stacked_layers(stored) or [final.cell.layer],
    }
    facts["tested"] = "When the same procedure was cross-validated"
    if encoder == CLINICAL:
        facts["cleaning"] = {**facts["cleaning"], "denoise": False, "normalise": False}
    if encoder in encoder_files:
        fetched = read_json(encoder_files[encoder])
        facts["encoder"] = fetched | {"digest": weights_digest(fetched)}
    elif encoder not in BASELINES:
        facts["columns"] = list(stored)
    values = stored.loc[everyone["recording"]]
    if "columns" in facts and not exact_model:
        require_enough_speakers(values, everyone["speaker"].to_numpy())

    def keep(fit: Procedure | Rater, rows: pd.DataFrame) -> Saved:
        if exact_model:
            return as_saved(fit, facts)
        return as_shareable(fit, facts, stored, with_copies(rows, stored))

    if isinstance(final, Fused):
        model = tasks.combined(final, everyone, facts, keep)
    else:
        model = keep(final, everyone)
    if "closeness" not in model.facts:
        _require_same_scores(model, final, values, everyone)
    if "columns" not in facts:
        measure = load_measure(model.facts, EXACT)
        if precision_of(facts) == EXACT:
            _require_current(values, corpus["audio"], facts["cleaning"], measure)
        model = with_reference(model, measure, values.std().to_numpy())
    return files(model, overall[overall["headline"]], read_unless_skipped(adjusted_file))


def sound_facts(
    audio: Mapping[str, np.ndarray],
    audio_index: pd.DataFrame,
    everyone: pd.DataFrame,
    augment: Collection[str],
) -> dict[str, Any]:
    """What new audio is judged by. Each task has its own, so a sentence is no held vowel."""

    def known(rows: pd.DataFrame) -> dict[str, Any]:
        return known_sounds(audio, audio_index, rows.set_index("recording")["truth"], augment)

    def audio_of(rows: pd.DataFrame) -> dict[str, np.ndarray]:
        return {name: audio[name] for name in even_sample(rows["recording"])}

    if DECISION not in everyone:
        return known(everyone)
    sounds: dict[str, dict[str, Any]] = {}
    for task, own in by_model(everyone, own_tasks(everyone)):
        profile = audio_profile(audio_of(everyone[own]), audio_index)
        sounds[task] = known(everyone[own]) | {"usual_audio": usual_audio(profile)}
    limits = widest_limits([each["limits"] for each in sounds.values()])
    sounds.pop(ANY, None)  # that model has heard every task
    return {"limits": limits, "augment": [*augment], "sounds": sounds}


def _require_same_scores(model: Saved, fit: Fit, values: pd.DataFrame, rows: pd.DataFrame) -> None:
    # Without gaps, since a median may have moved.
    whole, ends = values.fillna(values.mean().fillna(0)), model.facts.get("ends")
    tested = fit.predict({fit.cell[:2]: whole}, rows)
    found = tasks.predict(model, whole.to_numpy(), rows.get(TASK))
    if isinstance(fit, Fused):
        found = tasks.decide(model, rows.assign(evidence=found["evidence"].to_numpy()))
    name, span = ("predicted", ends[1] - ends[0]) if ends else ("score", 1)
    if not np.allclose(found[name], tested[name], rtol=ROUNDING, atol=ROUNDING * span):
        raise InputError(
            f"the {fit.cell.classifier} cannot be saved: its arrays give other scores."
        )


def _require_current(
    features: pd.DataFrame, audio: Mapping[str, Any], cleaning: Mapping[str, Any], measure: Measure
) -> None:
    """A library may be newer than the run's features, which the known signal would not show.

    One recording that agrees is enough, since a GPU's rounding can move another's features.
    """
    agree, spread = [], features.std().to_numpy()
    for name in sorted(features.index, key=lambda name: audio[name]["seconds"])[:RECORDINGS_TRIED]:
        with suppress(BadAudio):  # it has moved, which does not make its features wrong
            again = measure(prepare(Source(**audio[name]["source"]), cleaning)[0])
            stored = features.loc[name].to_numpy()
            agree.append(np.nanmean(((again - stored) / tolerance(stored, spread)) ** 2) <= 1)
    if agree and not any(agree):
        raise InputError(
            "the training recordings give other features than when they were measured, as after "
            "a library's upgrade; run the command again with `--forcerun prepare_audio`."
        )
