"""Layers on (batch, frames, channels), with the weights and the results of torch's own.

torch's 1-D layers want channels first, which a CPU reorders around every convolution.
"""

from functools import reduce

import torch
from torch import Tensor, nn
from torch.nn import functional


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
