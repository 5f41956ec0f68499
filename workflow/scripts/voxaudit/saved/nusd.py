"""A NUSD setting: the network of each of its seeds, whose votes are averaged."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import torch
from safetensors.numpy import load_file

from voxaudit.errors import InputError
from voxaudit.nusd.catalogue import MODELS
from voxaudit.nusd.ensemble import by_speaker, is_unbiased, scorable
from voxaudit.nusd.models.base import Network
from voxaudit.nusd.networks import network_from
from voxaudit.nusd.sampling import whole_spans
from voxaudit.nusd.scoring import decide
from voxaudit.nusd.segments import SegmentCutter, summarise
from voxaudit.saved.folder import Saved, files, prefixed
from voxaudit.saved.reference import Measure, require_same_features, with_reference
from voxaudit.stats.performance import performance_table
from voxaudit.stats.risk import log_odds
from voxaudit.tables.columns import of_model
from voxaudit.tables.results import read_unless_skipped


def model_files(
    votes: pd.DataFrame,
    unbiased: pd.DataFrame,
    keep: Mapping[str, str] | None,
    weight_files: Sequence[Mapping[str, Any]],
    labelled: pd.DataFrame,
    segment_samples: int,
    common_facts: Mapping[str, Any],
    adjusted_file: str,
) -> dict[str, object]:
    """The setting to `keep`, or else the headline, at the epoch that the report describes."""
    headline = unbiased[unbiased["headline"]].iloc[0][["model", "setting", "epoch"]].to_dict()
    keys, rows = headline | dict(keep or {}), scorable(votes)
    arrays: dict[str, np.ndarray] = {}
    runs = [run for run in weight_files if keys.items() <= run.items()]
    for run in runs:
        weights = {k: v for k, v in load_file(run["path"]).items() if "speaker_head." not in k}
        arrays |= prefixed(f"{run['seed']}/", weights)
    tested = by_speaker(of_model(rows[is_unbiased(rows)], pd.Series(keys)))
    facts = {**common_facts, "study": "nusd", **keys, "seeds": [run["seed"] for run in runs]}
    facts |= {"segment_samples": segment_samples, "threshold": 0.5}
    facts["speakers"] = labelled["speaker"][labelled["split"] == "train"].nunique()
    facts["tested"] = f"On {len(tested)} held-out speakers" + (
        "" if keep else ", on whom it was the best setting"
    )
    adjusted = read_unless_skipped(adjusted_file) if keys == headline else None
    model = Saved(facts, arrays)
    model = with_reference(model, _inputs(_networks(model)[0]), spread=1)
    return files(model, performance_table(tested), adjusted)


def _networks(model: Saved) -> list[Network]:
    if (name := model.facts["model"]) not in MODELS:
        raise InputError(f"this voxaudit has no network `{name}`; upgrade it.")
    runs = (model.part(f"{seed}/") for seed in model.facts["seeds"])
    try:
        return [network_from(name, {k: torch.tensor(v) for k, v in run.items()}) for run in runs]
    except RuntimeError as error:
        raise InputError(
            f"the model's weights are not those of `{name}`, which its model.json names; "
            "copy it again."
        ) from error


def _inputs(network: Network) -> Measure:
    """The network's features are its waveform or spectrogram, standardised."""

    def measure(samples: np.ndarray) -> np.ndarray:
        values = network.front_end(samples) if network.front_end else samples
        mean, deviation, _ = summarise(values)
        return (values - mean) / deviation

    return measure


def scorer(model: Saved) -> Callable[[np.ndarray], dict[str, float]]:
    """A recording's score is its share of positive segments."""
    networks = _networks(model)
    require_same_features(model, _inputs(networks[0]))

    @torch.inference_mode()
    def score(samples: np.ndarray) -> dict[str, float]:
        cutter = SegmentCutter(lambda _: samples, [""], networks[0], model.facts["segment_samples"])
        spans = whole_spans([0], cutter.lengths, cutter.segment)
        logits = [
            torch.cat([*map(network.scorer(), cutter.batches(spans))]) for network in networks
        ]
        share = np.mean([(each > 0).double().mean().item() for each in logits])
        decided = {"score": float(share), "predicted": int(decide(np.array(share)))}
        return decided | {"margin": float(log_odds(np.array(share)))}

    return score
