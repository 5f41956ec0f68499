"""Layers that stand in for some of transformers' own in a network of wav2vec2-base's architecture.

They use the same weights, and in fp32 change no result beyond rounding. They take one recording.

On any CPU, the convolutions and feed-forward layers take a tile of frames at a time, since
transformers holds 6.5 MB for each second of audio in every copy of the first convolution's output.
On an AMD CPU with AVX-512, matrix products go through oneDNN, in about half the time. The torch for
CUDA 12 lacks that, and bf16 on a CPU. Where a device has no bf16, fp32 runs with a warning. In
fp32, a GPU runs plain transformers.
"""

import copy
import math
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

# The most frames in a tile, which should fit in the CPU's cache.
CONVOLUTION_TILE = 64
FEED_FORWARD_TILE = 512


def supports(config: Any) -> bool:
    """Whether a `Wav2Vec2Config` describes wav2vec2-base's architecture."""
    return (
        config.feat_extract_norm == "group"
        and not config.do_stable_layer_norm
        and not config.add_adapter
        and not getattr(config, "is_causal", False)
        and config.feat_extract_activation == config.hidden_act == "gelu"
    )


def has_bf16(device: torch.device) -> bool:
    """Whether the device has bf16 instructions. Emulating them is slower than fp32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and _cpu_has("avx512_bf16")


def onednn_is_faster() -> bool:
    """torch's default products, which are MKL's, leave AVX-512 unused on an AMD CPU."""
    return _cpu_has("avx512_f") and _cpu_has("sse4a")  # only AMD's have the second


def rearranged(network: Any, precision: str) -> Any:
    """A copy of a `Wav2Vec2Model` that shares its weights, with the layers that suit its device.

    bf16 is for the transformer blocks but the last. The convolutions magnify rounding, on
    sustained vowels to errors as large as the features, and so does the last block, less badly.
    """
    network = copy.deepcopy(network, {id(weight): weight for weight in network.parameters()})
    on_cpu, blocks = network.device.type == "cpu", network.encoder.layers
    if precision == "bf16":
        for block in blocks[:-1]:
            _replace_linears(block, Bf16Linear)
            if not on_cpu:  # a CPU's attention is no faster in bf16
                block.set_submodule("attention", Bf16Attention(block.attention))
    if on_cpu:
        convolutions = TiledConvolutions(network.feature_extractor.conv_layers)
        network.set_submodule("feature_extractor", convolutions)
        for block in blocks:
            block.set_submodule("feed_forward", Tiled(block.feed_forward))
        if onednn_is_faster():
            _replace_linears(network, OneDnnLinear)
    return network


class TiledConvolutions(nn.Module):
    """From a waveform to frames. Whole, the first layer's output takes 6.5 MB for each second."""

    def __init__(self, layers: Any) -> None:
        super().__init__()
        self.first, self.norm = layers[0].conv, layers[0].layer_norm
        # With frames down the rows, a convolution is a product with runs of neighbouring rows.
        self.later = [(layer.conv, layer.conv.weight.mT.flatten(1)) for layer in layers[1:]]
        self.product = _onednn_product if onednn_is_faster() else functional.linear
        # A frame sees `span` samples, and the next starts `hop` samples later.
        self.span, self.hop = 1, 1
        for layer in layers:
            self.span += (layer.conv.kernel_size[0] - 1) * self.hop
            self.hop *= layer.conv.stride[0]

    def forward(self, batch: Tensor) -> Tensor:
        (waveform,) = batch
        first, tiles = self._normalised_first(waveform), []
        step = CONVOLUTION_TILE * self.hop
        for start in range(0, len(waveform) - self.span + 1, step):
            samples = waveform[start : start + step - self.hop + self.span]
            state = functional.gelu(functional.linear(self._patches(samples), *first))
            for layer, weight in self.later:
                runs = state.flatten().unfold(0, weight.shape[1], layer.stride[0] * state.shape[1])
                state = functional.gelu(self.product(runs, weight, layer.bias))
            tiles.append(state)
        return torch.cat(tiles).T[None]

    def _patches(self, waveform: Tensor) -> Tensor:
        return waveform.unfold(0, self.first.kernel_size[0], self.first.stride[0])

    def _normalised_first(self, waveform: Tensor) -> tuple[Tensor, Tensor]:
        """The first convolution's weight and bias, with the normalisation over time folded in.

        A channel is linear in the patch of samples under it, so its mean and variance follow
        from the patches' mean and covariance. Any bias cancels against the mean.
        """
        patches, norm = self._patches(waveform).double(), self.norm
        weight = self.first.weight[:, 0].double()
        mean = patches.mean(dim=0)
        covariance = patches.sub_(mean).T @ patches / len(patches)
        variance = (weight @ covariance * weight).sum(dim=1)
        weight = weight * (norm.weight / (variance + norm.eps).sqrt())[:, None]
        return weight.float(), (norm.bias - weight @ mean).float()


class Tiled(nn.Module):
    """A layer that takes each frame alone, given a tile of them at a time to bound its memory."""

    def __init__(self, layer: nn.Module) -> None:
        super().__init__()
        self.layer = layer

    def forward(self, frames: Tensor) -> Tensor:
        tiles = frames.chunk(math.ceil(frames.shape[1] / FEED_FORWARD_TILE), dim=1)
        return torch.cat([*map(self.layer, tiles)], dim=1)


class OneDnnLinear(nn.Module):
    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        self.weight, self.bias = layer.weight, layer.bias

    def forward(self, frames: Tensor) -> Tensor:
        return _onednn_product(frames, self.weight, self.bias)


class Bf16Linear(nn.Module):
    """From fp32 to fp32. It takes the frames' mean through fp32, and the rest through bf16.

    Rounding the weights shifts every frame the same way, and a time mean would keep that shift.
    What is left once the mean has gone rounds to noise, which averages out.
    """

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        self.weight, self.bias, self.rounded = layer.weight, layer.bias, layer.weight.bfloat16()

    def forward(self, frames: Tensor) -> Tensor:
        mean = frames.mean(dim=1, keepdim=True)
        rest = functional.linear((frames - mean).bfloat16(), self.rounded)
        return rest.float().add_(functional.linear(mean, self.weight, self.bias))


class Bf16Attention(nn.Module):
    """The means go around it: the softmax ignores what keys share, and passes what values do."""

    def __init__(self, attention: Any) -> None:
        super().__init__()
        self.projections = nn.ModuleList([attention.q_proj, attention.k_proj, attention.v_proj])
        self.merge, self.heads = attention.out_proj, attention.num_heads

    def forward(self, frames: Tensor, **_: object) -> tuple[Tensor, None]:
        queries, keys, values = (layer(frames) for layer in self.projections)
        shared = values.mean(dim=1, keepdim=True)
        parts = queries, keys - keys.mean(dim=1, keepdim=True), values - shared
        attended = functional.scaled_dot_product_attention(*map(self._by_head, parts))
        return self.merge(attended.transpose(1, 2).flatten(2) + shared), None

    def _by_head(self, frames: Tensor) -> Any:
        return frames.bfloat16().unflatten(2, (self.heads, -1)).transpose(1, 2)


def _cpu_has(instructions: str) -> bool:
    if not hasattr(torch.cpu, "get_capabilities"):  # the torch of the CUDA 12 pins
        return False
    found = torch.cpu.get_capabilities().get(instructions)
    return bool(found) and torch.backends.mkldnn.is_available()


def _onednn_product(rows: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    return functional.linear(rows.to_mkldnn(), weight, bias).to_dense()


def _replace_linears(owner: nn.Module, kind: type[OneDnnLinear | Bf16Linear]) -> None:
    for name, layer in list(owner.named_modules()):
        if isinstance(layer, nn.Linear):
            owner.set_submodule(name, kind(layer))
