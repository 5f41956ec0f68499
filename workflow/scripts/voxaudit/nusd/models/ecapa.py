"""ECAPA-TDNN on raw audio, at the size that the NUSD paper gives it (its Table 1).

Its layers take (batch, frames, channels), with the weights and the results of torch's own. Those
want channels first, which a CPU reorders around every convolution.

It has 595,491 parameters, or 609,508 with a head for 107 speakers. Its feature-extraction layers
are the input layer and the three SE-Res2 blocks.
"""

from functools import reduce

import torch
from torch import Tensor, nn
from torch.nn import functional

from voxaudit.nusd.models.base import Network

WIDTH = 128
GROUPS = 8
BOTTLENECK = 64
VARIANCE_FLOOR = 1e-9


class FrameConv(nn.Conv1d):
    """A convolution with a stride of 1."""

    def forward(self, frames: Tensor) -> Tensor:
        return _convolve(frames, self.weight, self.bias, int(self.padding[0]), self.dilation[0])


class WaveformConv(nn.Conv1d):
    """From (batch, 1, samples) to frames, for a kernel that spans a whole number of strides."""

    def forward(self, samples: Tensor) -> Tensor:
        hop = self.stride[0]
        hops = samples[:, 0].unfold(1, hop, hop)
        weight = self.weight.view(self.out_channels, -1, hop).transpose(1, 2)
        return _convolve(hops, weight, self.bias)


class FrameNorm(nn.BatchNorm1d):
    def forward(self, frames: Tensor) -> Tensor:
        return super().forward(frames.flatten(0, 1)).view_as(frames)


def _convolve(
    frames: Tensor, weight: Tensor, bias: Tensor | None, padding: int = 0, dilation: int = 1
) -> Tensor:
    if torch.is_grad_enabled() and (padding, dilation) == (0, 1):
        # Matrix products are a little slower forwards, and twice as fast backwards.
        if weight.shape[2] == 1:
            return functional.linear(frames, weight.squeeze(2), bias)
        length = frames.shape[1] - weight.shape[2] + 1
        taps = [
            functional.linear(frames, part.contiguous(), None if at else bias).narrow(1, at, length)
            for at, part in enumerate(weight.unbind(2))
        ]
        return reduce(torch.add, taps)
    # In two dimensions, since only those have a channels-last layout.
    image = frames.contiguous().unsqueeze(1).permute(0, 3, 1, 2)
    image = functional.conv2d(image, weight.unsqueeze(2), bias, 1, (0, padding), (1, dilation))
    return image.permute(0, 2, 3, 1).squeeze(1)


def unit(convolution: nn.Conv1d) -> nn.Module:
    return nn.Sequential(convolution, nn.ReLU(), FrameNorm(convolution.out_channels))


class SeRes2Block(nn.Module):
    def __init__(self, dilation: int) -> None:
        super().__init__()
        size = WIDTH // GROUPS
        self.before = unit(FrameConv(WIDTH, WIDTH, 1, bias=False))
        self.groups = nn.ModuleList(
            unit(FrameConv(size, size, 3, padding=dilation, dilation=dilation, bias=False))
            for _ in range(GROUPS - 1)
        )
        self.after = unit(FrameConv(WIDTH, WIDTH, 1, bias=False))
        self.excitation = nn.Sequential(
            nn.Linear(WIDTH, BOTTLENECK), nn.Tanh(), nn.Linear(BOTTLENECK, WIDTH), nn.Sigmoid()
        )

    def forward(self, frames: Tensor) -> Tensor:
        *groups, untouched = self.before(frames).chunk(GROUPS, dim=2)
        outputs: list[Tensor] = []
        for layer, group in zip(self.groups, groups, strict=True):
            outputs.append(layer(group + outputs[-1] if outputs else group))
        frames = self.after(torch.cat([*outputs, untouched], dim=2))
        return frames * self.excitation(frames.mean(dim=1)).unsqueeze(1)


class AttentiveStatistics(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.attention = nn.Sequential(
            FrameConv(channels, BOTTLENECK, 1),
            nn.Tanh(),
            FrameConv(BOTTLENECK, channels, 1),
            nn.Softmax(dim=1),
        )

    def forward(self, frames: Tensor) -> Tensor:
        weighted = self.attention(frames) * frames
        mean = weighted.sum(dim=1)
        variance = (weighted * frames).sum(dim=1) - mean.square()
        return torch.cat([mean, variance.clamp(min=VARIANCE_FLOOR).sqrt()], dim=1)


def head(outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(WIDTH, outputs), nn.BatchNorm1d(outputs))


class EcapaTdnn(Network):
    extraction_blocks = ("stem", "block1", "block2", "block3")
    gdv_layers = (
        "input",
        "se_res2_1",
        "se_res2_2",
        "se_res2_3",
        "concat_conv",
        "pooling",
        "embedding",
    )

    def __init__(self, speakers: int = 0) -> None:
        super().__init__()
        self.stem = unit(WaveformConv(1, WIDTH, 1024, stride=512, bias=False))
        self.block1 = SeRes2Block(dilation=2)
        self.block2 = SeRes2Block(dilation=3)
        self.block3 = SeRes2Block(dilation=4)
        self.mix = nn.Sequential(FrameConv(3 * WIDTH, 3 * WIDTH, 1), nn.ReLU())
        self.pooling = AttentiveStatistics(3 * WIDTH)
        self.embedding = nn.Sequential(
            nn.BatchNorm1d(6 * WIDTH), nn.Linear(6 * WIDTH, WIDTH), nn.BatchNorm1d(WIDTH)
        )
        self.label_head = head(1)
        self.speaker_head = head(speakers) if speakers else None

    def encode(self, inputs: Tensor) -> tuple[Tensor, ...]:
        outputs = [self.stem(inputs)]
        residual = None
        for block in (self.block1, self.block2, self.block3):
            # Each block takes, and adds back, the sum of every output before it.
            residual = outputs[-1] if residual is None else residual + outputs[-1]
            outputs.append(block(residual) + residual)
        mixed = self.mix(torch.cat(outputs[1:], dim=2))
        pooled = self.pooling(mixed)
        layers = (frames.transpose(1, 2) for frames in (*outputs, mixed))
        return (*layers, pooled, self.embedding(pooled))
