"""An `EcapaTdnn`'s label logits in evaluation mode, rearranged for an x86 CPU.

Scoring the dev set is most of an epoch. While the weights stand still they can be packed, and the
normalisations folded or done in place. oneDNN's ReLU turns NaN into 0, so the residual path keeps
torch's, and carries any NaN through to the logit.
"""

import math
from typing import Any

import torch
from torch import Tensor

from voxaudit.onednn import Layer, packed_convolution, packed_linear


def tuned_scorer(network: Any) -> Layer:
    """From segments to logits, until the weights next change."""
    stem = _stem(network)
    blocks = [_block(block) for block in (network.block1, network.block2, network.block3)]
    mix = packed_linear(network.mix[0].weight.squeeze(2), network.mix[0].bias)
    pool = _pooling(network.pooling)

    def score(segments: Tensor) -> Tensor:
        residual = stem(segments)
        outputs: list[Tensor] = []
        for block in blocks:
            outputs.append(block(residual.add_(outputs[-1]) if outputs else residual))
        pooled = pool(mix(torch.cat(outputs, dim=2)).relu_())
        return network.label_head(network.embedding(pooled) * network.kept).squeeze(1)

    return score


def _scale_and_shift(norm: Any) -> tuple[Tensor, Tensor]:
    scale = norm.weight / (norm.running_var + norm.eps).sqrt()
    return scale, norm.bias - norm.running_mean * scale


def _stem(network: Any) -> Layer:
    """The input's standardisation goes into the weights."""
    convolution, _, norm = network.stem
    weight, hop = convolution.weight / network.input_std, convolution.stride[0]
    bias = -(weight * network.input_mean).sum(dim=(1, 2))
    convolve = packed_convolution(weight.view(len(weight), -1, hop).mT, bias, "none")
    scale, shift = _scale_and_shift(norm)

    def layer(segments: Tensor) -> Tensor:
        frames = convolve(segments[:, 0].unfold(1, hop, hop)).relu_()
        return torch.addcmul(shift, frames, scale, out=frames)

    return layer


def _unit(unit: Any) -> tuple[Layer, Tensor, Tensor]:
    """A convolution with its ReLU, and the scale and shift of the normalisation after them."""
    convolution, _, norm = unit
    geometry = convolution.padding[0], convolution.dilation[0]
    return packed_convolution(convolution.weight, None, "relu", *geometry), *_scale_and_shift(norm)


def _block(block: Any) -> Layer:
    """An `SeRes2Block`, with its input added back."""
    before, first_scale, first_shift = _unit(block.before)
    after, last_scale, last_shift = _unit(block.after)
    units = [_unit(group) for group in block.groups]

    def layer(inputs: Tensor) -> Tensor:
        frames = before(inputs)
        torch.addcmul(first_shift, frames, first_scale, out=frames)
        *groups, _ = frames.chunk(len(units) + 1, dim=2)
        previous = None
        for (convolve, scale, shift), group in zip(units, groups, strict=True):
            convolved = convolve(group if previous is None else group + previous)
            previous = torch.addcmul(shift, convolved, scale, out=group)
        frames = after(frames)
        gate = block.excitation(frames.mean(dim=1) * last_scale + last_shift).unsqueeze(1)
        return torch.addcmul(last_shift * gate, frames, last_scale * gate, out=frames).add_(inputs)

    return layer


def _pooling(pooling: Any) -> Layer:
    first, _, second, _ = pooling.attention
    hidden = packed_linear(first.weight.squeeze(2), first.bias, "tanh")
    # A softmax over time ignores the bias, and is quickest in base 2.
    attend = packed_linear(second.weight.squeeze(2) / math.log(2))

    def layer(frames: Tensor) -> Tensor:
        scores = attend(hidden(frames))
        weights = scores.sub_(scores.amax(dim=1, keepdim=True)).exp2_()
        total = weights.sum(dim=1)
        mean = weights.mul_(frames).sum(dim=1) / total
        return pooling.statistics(mean, weights.mul_(frames).sum(dim=1) / total)

    return layer
