"""The forward pass of wav2vec2-base's architecture, rearranged for speed.

It computes what `Wav2Vec2Model` computes, from that model's own weights. Frames run down the
rows throughout, so each convolution is a matrix product, and the work goes in tiles that fit in
the CPU's cache. Tiles change no result beyond rounding: whatever spans the recording (the first
convolution's statistics, attention) still spans it.
"""

import math
from contextlib import nullcontext
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from voxaudit.features.encoder import Means
from voxaudit.features.kernels import Kernels, fastest
from voxaudit.features.tiles import Tiler, cpu_tiler
from voxaudit.onednn import Layer

# The most frames in a tile.
CONVOLUTION_TILE = 64
TRANSFORMER_TILE = 512
# The length of the position embedding's FFTs, as a multiple of its convolution's.
POSITION_FFT = 2


def supports(config: Any) -> bool:
    """Whether a `Wav2Vec2Config` describes the architecture that is written out here."""
    return (
        config.feat_extract_norm == "group"
        and not config.do_stable_layer_norm
        and not config.add_adapter
        and not getattr(config, "is_causal", False)
        and config.feat_extract_activation == config.hidden_act == "gelu"
    )


class TunedForward:
    """The time means of a waveform's latent layer and hidden states, and its number of frames.

    bf16 is for the transformer blocks but the last. The convolutions magnify rounding, on
    sustained vowels to errors as large as the features, and so does the last block, less badly.
    """

    def __init__(self, network: Any, device: str, precision: str) -> None:
        exact, chosen = fastest(device, "fp32"), fastest(device, precision)
        projection, encoder = network.feature_projection, network.encoder
        self.tiled = device == "cpu"
        self.convolutions = _Convolutions(network.feature_extractor.conv_layers, exact)
        self.latent_norm = projection.layer_norm
        self.project = _linear(projection.projection, exact)
        self.position = _PositionEmbedding(encoder.pos_conv_embed.conv)
        self.input_norm = encoder.layer_norm
        *earlier, last = encoder.layers
        self.blocks = [_Block(layer, chosen, self.tiled) for layer in earlier]
        self.blocks.append(_Block(last, exact, self.tiled))

    def __call__(self, waveform: Tensor) -> Means:
        with cpu_tiler() if self.tiled else nullcontext(Tiler()) as tiler:
            latent = self.latent_norm(self.convolutions(waveform, tiler))
            state = self.project(latent)
            state = self.input_norm(state + self.position(state, tiler))
            means = {"latent": latent.mean(dim=0), "0": state.mean(dim=0)}
            for number, block in enumerate(self.blocks, start=1):
                state = block(state, tiler)
                means[str(number)] = state.mean(dim=0)
        return means, len(state)


class _Convolutions:
    """From a waveform to frames."""

    def __init__(self, layers: Any, kernels: Kernels) -> None:
        self.kernels = kernels
        self.first, self.first_norm = layers[0].conv, layers[0].layer_norm
        self.later = [_convolution(layer.conv, kernels) for layer in layers[1:]]
        # A frame sees `span` samples, and the next starts `hop` samples later.
        self.span, self.hop = 1, 1
        for layer in layers:
            self.span += (layer.conv.kernel_size[0] - 1) * self.hop
            self.hop *= layer.conv.stride[0]

    def __call__(self, waveform: Tensor, tiler: Tiler) -> Tensor:
        first = self._normalised_first(waveform)

        def convolve(frames: slice) -> Tensor:
            samples = waveform[frames.start * self.hop : (frames.stop - 1) * self.hop + self.span]
            state = first(self._patches(samples))
            for layer in self.later:
                state = layer(state)
            return state

        return tiler(convolve, (len(waveform) - self.span) // self.hop + 1, CONVOLUTION_TILE)

    def _patches(self, waveform: Tensor) -> Tensor:
        return waveform.unfold(0, self.first.kernel_size[0], self.first.stride[0])

    def _normalised_first(self, waveform: Tensor) -> Layer:
        """Fold the normalisation over time into the first convolution's weights.

        A channel is linear in the patch of samples under it, so its mean and variance follow
        from the patches' mean and covariance. The channels, 6.5 MB for each second of audio,
        then never have to exist all at once. Any bias cancels against the mean.
        """
        patches, norm = self._patches(waveform).double(), self.first_norm
        weight = self.first.weight[:, 0].double()
        mean = patches.mean(dim=0)
        covariance = patches.sub_(mean).T @ patches / len(patches)
        variance = (weight @ covariance * weight).sum(dim=1)
        weight = weight * (norm.weight / (variance + norm.eps).sqrt())[:, None]
        bias = norm.bias - weight @ mean
        return self.kernels.linear(weight.float(), bias.float(), "gelu")


class _Block:
    """A transformer block that normalises after each residual."""

    def __init__(self, layer: Any, kernels: Kernels, by_head: bool) -> None:
        inner, outer = layer.feed_forward.intermediate_dense, layer.feed_forward.output_dense
        self.attend = _Attention(layer.attention, kernels, by_head)
        self.merge_heads = _linear(layer.attention.out_proj, kernels)
        self.expand = kernels.linear(inner.weight, inner.bias, "gelu")
        self.contract = _linear(outer, kernels)
        self.attention_norm, self.final_norm = layer.layer_norm, layer.final_layer_norm

    def __call__(self, state: Tensor, tiler: Tiler) -> Tensor:
        attended = self.attend(state, tiler)

        def finish(rows: slice) -> Tensor:
            merged = self.merge_heads(attended[:, rows].transpose(0, 1).flatten(1))
            tile = self.attention_norm(merged.add_(state[rows]))
            return self.final_norm(self.contract(self.expand(tile)).add_(tile))

        return tiler(finish, len(state), TRANSFORMER_TILE)


class _Attention:
    """From frames to heads × frames × width: all heads at once, or each as a tile of its own.

    The frames' mean goes around it. The softmax ignores what all keys share, and passes on
    unchanged what all values share.
    """

    def __init__(self, module: Any, kernels: Kernels, by_head: bool) -> None:
        query, key, value = module.q_proj, module.k_proj, module.v_proj
        self.kernels, self.width = kernels, len(query.weight) // module.num_heads
        scale = self.width**-0.5 / math.log(2)
        self.query = lambda mean: query(mean) * scale
        self.value = value
        weights = torch.stack([query.weight * scale, key.weight, value.weight]).to(kernels.dtype)
        parts = weights.chunk(module.num_heads if by_head else 1, dim=1)
        self.projections = [kernels.product(part.flatten(0, 1), None, "none") for part in parts]

    def __call__(self, state: Tensor, tiler: Tiler) -> Tensor:
        mean, rest = self.kernels.centred(state)
        parts = len(self.projections)
        shared = torch.stack([self.query(mean), self.value(mean)]).view(2, parts, -1, 1, self.width)

        def attend(tile: slice) -> Tensor:
            projected = self.projections[tile.start](rest).view(len(rest), 3, -1, self.width)
            queries, keys, values = projected.permute(1, 2, 0, 3)
            query, value = shared[:, tile.start]
            return self.kernels.attention((queries + query).to(rest.dtype), keys, values) + value

        return tiler(attend, parts, 1)


class _PositionEmbedding:
    """The grouped convolution over frames. Its kernel is so long that FFTs do it faster."""

    def __init__(self, module: Any) -> None:
        weight, self.bias, self.padding = module.weight, module.bias, module.padding[0]
        self.length = POSITION_FFT * weight.shape[-1]
        self.hop = self.length - weight.shape[-1] + 1
        spectra = torch.fft.rfft(weight, self.length).conj().unflatten(0, (module.groups, -1))
        # groups × frequencies × inputs × outputs
        self.spectra = spectra.permute(0, 3, 2, 1).contiguous()

    def __call__(self, state: Tensor, tiler: Tiler) -> Tensor:
        frames, groups = len(state), len(self.spectra)
        padded = functional.pad(state.T, (self.padding, self.length))
        stretches = padded.unfold(1, self.length, self.hop)[:, : math.ceil(frames / self.hop)]
        stretches, bias = stretches.unflatten(0, (groups, -1)), self.bias.view(groups, -1, 1)

        def embed(tile: slice) -> Tensor:
            mixed = torch.fft.rfft(stretches[tile]).permute(0, 3, 2, 1) @ self.spectra[tile]
            # Past the hop, the FFT has wrapped around.
            valid = torch.fft.irfft(mixed.permute(0, 3, 2, 1), self.length)[..., : self.hop]
            return functional.gelu(valid.flatten(2)[..., :frames] + bias[tile])

        return tiler(embed, groups, 1).flatten(0, 1).T


def _linear(module: Any, kernels: Kernels) -> Layer:
    return kernels.linear(module.weight, module.bias)


def _convolution(module: Any, kernels: Kernels) -> Layer:
    """A strided convolution and its GELU, as a product with runs of neighbouring frames."""
    _, channels, size = module.weight.shape
    stride = module.stride[0]
    linear = kernels.linear(module.weight.transpose(1, 2).flatten(1), module.bias, "gelu")
    return lambda state: linear(state.flatten().unfold(0, size * channels, stride * channels))
