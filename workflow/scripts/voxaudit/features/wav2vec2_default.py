"""Read the default checkpoint for the tuned pass, without the seconds of importing transformers.

Many of a checkpoint's settings change what transformers computes, so any but the default's own
are left to it. So is a faulty copy, whose fault it names.
"""

import json
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import nn

from voxaudit.code_digest import digest

# Of the settings of facebook/wav2vec2-base-960h.
SETTINGS_DIGEST = "8800f102d4d7ff32"


def read_default(folder: Path) -> nn.Module | None:
    """The weights, in modules named as `Wav2Vec2Model`'s are. None for any other checkpoint."""
    try:
        # The pattern takes in processor_config.json, which would overrule the preprocessor's.
        files = [folder / "config.json", *sorted(folder.glob("*processor_config.json"))]
        settings = [json.loads(file.read_bytes()) for file in files]
        if digest(settings) != SETTINGS_DIGEST:
            return None
        stored = load_file(folder / "model.safetensors")
    except (OSError, ValueError, SafetensorError):
        return None
    with torch.device("meta"):
        network = _empty_network(SimpleNamespace(**settings[0]))
    expected = {_stored_name(name): part for name, part in network.state_dict().items()}
    found = {name: part for name, part in stored.items() if not name.startswith("lm_head.")}
    if _forms(found) != _forms(expected):
        return None
    weights = {name: found[_stored_name(name)] for name in network.state_dict()}
    network.load_state_dict(weights, assign=True)
    return network.requires_grad_(False)


def standardised(samples: np.ndarray) -> np.ndarray:
    """The default checkpoint's preprocessing."""
    return (samples - samples.mean()) / np.sqrt(samples.var() + 1e-7)


def _stored_name(name: str) -> str:
    name = name.replace("parametrizations.weight.original0", "weight_g")
    return "wav2vec2." + name.replace("parametrizations.weight.original1", "weight_v")


def _forms(weights: dict[str, torch.Tensor]) -> dict[str, tuple[torch.Size, torch.dtype]]:
    return {name: (part.shape, part.dtype) for name, part in weights.items()}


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
