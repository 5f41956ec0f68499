"""Read a wav2vec2 checkpoint for the tuned pass, without the seconds of importing transformers.

Only the usual layout is read here. transformers reads every other, and names any fault.
"""

import json
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import nn

from voxaudit.features.extractor import SAMPLE_RATE
from voxaudit.features.wav2vec2_tuned import supports

Preprocess = Callable[[np.ndarray], np.ndarray]


def read_usual_layout(folder: Path) -> tuple[nn.Module, Preprocess] | None:
    """The weights in modules named as `Wav2Vec2Model`'s are, and the checkpoint's preprocessing."""
    try:
        stated = json.loads((folder / "config.json").read_bytes())
        config = SimpleNamespace(**{"add_adapter": False} | stated)
        audio = json.loads((folder / "preprocessor_config.json").read_bytes())
        # With either of these, transformers would read other files.
        redirected = "transformers_weights" in stated or (folder / "processor_config.json").exists()
        usual = config.model_type == "wav2vec2" and supports(config) and not redirected
        if not usual or audio["sampling_rate"] != SAMPLE_RATE:
            return None
        stored = load_file(folder / "model.safetensors")
        weights = {name.removeprefix("wav2vec2."): part.float() for name, part in stored.items()}
        with torch.device("meta"):
            network = _empty_network(config)
        # Weights of the wrong shape raise. A task head's are left over.
        if network.load_state_dict(weights, strict=False, assign=True).missing_keys:
            return None
        return network.requires_grad_(False), _standardised if audio["do_normalize"] else np.asarray
    except (
        OSError,
        ValueError,
        KeyError,
        TypeError,
        AttributeError,
        RuntimeError,
        SafetensorError,
    ):
        return None


def _standardised(samples: np.ndarray) -> np.ndarray:
    return (samples - samples.mean()) / np.sqrt(samples.var() + 1e-7)


def _empty_network(config: Any) -> nn.Module:
    width, inner, channels = config.hidden_size, config.intermediate_size, config.conv_dim

    def norm(size: int = width) -> nn.Module:
        return nn.LayerNorm(size, config.layer_norm_eps)

    def block() -> nn.Module:
        attention = _named(**{f"{x}_proj": nn.Linear(width, width) for x in ("q", "k", "v", "out")})
        attention.num_heads = config.num_attention_heads
        dense = _named(
            intermediate_dense=nn.Linear(width, inner), output_dense=nn.Linear(inner, width)
        )
        return _named(
            attention=attention, layer_norm=norm(), feed_forward=dense, final_layer_norm=norm()
        )

    shapes = zip([1, *channels[:-1]], channels, config.conv_kernel, config.conv_stride, strict=True)
    convolutions = [_named(conv=nn.Conv1d(*shape, bias=config.conv_bias)) for shape in shapes]
    convolutions[0].layer_norm = nn.GroupNorm(channels[0], channels[0])
    size, groups = config.num_conv_pos_embeddings, config.num_conv_pos_embedding_groups
    # On the meta device, its weight norm would import torch's compiler.
    position = nn.Conv1d(width, width, size, padding=size // 2, groups=groups, device="cpu")
    return _named(
        feature_extractor=_named(conv_layers=nn.ModuleList(convolutions)),
        feature_projection=_named(
            layer_norm=norm(channels[-1]), projection=nn.Linear(channels[-1], width)
        ),
        encoder=_named(
            pos_conv_embed=_named(conv=nn.utils.parametrizations.weight_norm(position, dim=2)),
            layer_norm=norm(),
            layers=nn.ModuleList(block() for _ in range(config.num_hidden_layers)),
        ),
    )


def _named(**modules: nn.Module) -> nn.Module:
    return nn.ModuleDict(modules)
