"""The features that a config may name, and the layers that an encoder's config.json promises.

The Snakefile needs these to name a rule's outputs, so nothing here imports torch or pandas.
`loading` leads from each name to its code.
"""

import json
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from voxaudit.errors import InputError

# It is taken from the audio before any cleaning, and can have gaps.
CLINICAL = "clinical"
# These have the one layer `all`. Table II tests encoders against them.
BASELINES = ("mfcc", "egemaps", CLINICAL)
# After an encoder's name, this names the learned weighting of its layers.
FUSION = "_fusion"


class Architecture(NamedTuple):
    latent: bool = True  # whether it has convolutions whose output transformers returns
    depth_key: str = "num_hidden_layers"


# The encoders that `audit.encoders` may name, by the `model_type` in their config.json.
ARCHITECTURES = {
    "wav2vec2": Architecture(),
    "wav2vec2-conformer": Architecture(),
    "data2vec-audio": Architecture(),
    "unispeech-sat": Architecture(),
    "wavlm": Architecture(),
    "hubert": Architecture(latent=False),
    "wav2vec2-bert": Architecture(latent=False),
    "whisper": Architecture(latent=False, depth_key="encoder_layers"),
}
# Known here, so that the papers' protocol is planned with no network.
KNOWN = {"facebook/wav2vec2-base-960h": {"model_type": "wav2vec2", "num_hidden_layers": 12}}


class Description(NamedTuple):
    model_type: str
    layers: list[str]


@cache
def describe(model: str) -> Description | None:
    """None if the model cannot be had. Fetching it says why, and `check` works without it."""
    config = _config(model)
    if config is None:
        return None
    kind = config.get("model_type")
    if kind not in ARCHITECTURES or ARCHITECTURES[kind].depth_key not in config:
        raise InputError(f"{model} holds a {kind} model; name one of {', '.join(ARCHITECTURES)}.")
    latent, depth_key = ARCHITECTURES[kind]
    return Description(kind, ["latent"] * latent + [*map(str, range(config[depth_key] + 1))])


def _config(model: str) -> dict[str, Any] | None:
    path = Path(model, "config.json")
    if not Path(model).is_dir():
        if model in KNOWN:
            return KNOWN[model]
        import huggingface_hub as hub

        with suppress(Exception):  # the hub's errors share no base class with its transport's
            # The cache comes first: compute nodes read the Snakefile too, and have no network.
            cached = hub.try_to_load_from_cache(model, path.name)
            path = Path(cached or hub.hf_hub_download(model, path.name))
    try:
        return json.loads(path.read_bytes()) if path.is_file() else None
    except ValueError as error:
        raise InputError(f"{path}: not JSON ({error}); download or save it again.") from error
