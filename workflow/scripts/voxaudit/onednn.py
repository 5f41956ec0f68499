"""fp32 and bf16 layers for inference on x86 CPUs, with their weights laid out for oneDNN once.

These are torch's private operators, so the tests compare all that uses them with the plain way.
"""

from collections.abc import Callable
from typing import Literal

import torch
from torch import Tensor

Layer = Callable[[Tensor], Tensor]
Activation = Literal["none", "gelu", "relu", "tanh"]

# oneDNN chooses the weights' layout for some number of rows. Any other works as well.
USUAL_ROWS = 256
OPERATORS = (
    *("_reorder_linear_weight", "_linear_pointwise"),
    *("_reorder_convolution_weight", "_convolution_pointwise"),
)


def has_onednn() -> bool:
    """Whether this is an x86 CPU with the vector units that oneDNN's fast kernels use.

    It is false too if this torch lacks one of the private operators.
    """
    vector_unit = torch.backends.cpu.get_cpu_capability()
    present = torch.backends.mkldnn.is_available() and vector_unit in ("AVX2", "AVX512")
    return present and all(hasattr(torch.ops.mkldnn, name) for name in OPERATORS)


def packed_linear(weight: Tensor, bias: Tensor | None = None, then: Activation = "none") -> Layer:
    weight = torch.ops.mkldnn._reorder_linear_weight(weight.contiguous(), USUAL_ROWS)
    # The last argument declines GELU's approximation by a tanh.
    return lambda rows: torch.ops.mkldnn._linear_pointwise(rows, weight, bias, then, [], "none")


def packed_convolution(
    weight: Tensor, bias: Tensor | None, then: Activation, padding: int = 0, dilation: int = 1
) -> Layer:
    """A `Conv1d`'s weights as a layer on (batch, frames, channels), with a stride of 1."""
    geometry = [0, padding], [1, 1], [1, dilation], 1
    weight = weight.unsqueeze(2).contiguous(memory_format=torch.channels_last)
    weight = torch.ops.mkldnn._reorder_convolution_weight(
        weight, *geometry, [1, weight.shape[1], 1, USUAL_ROWS]
    )

    def layer(frames: Tensor) -> Tensor:
        image = frames.contiguous().unsqueeze(1).permute(0, 3, 1, 2)
        image = torch.ops.mkldnn._convolution_pointwise(
            image, weight, bias, *geometry, then, [], "none"
        )
        return image.permute(0, 2, 3, 1).squeeze(1)

    return layer
