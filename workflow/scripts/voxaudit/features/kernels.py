"""Linear layers and attention for inference, faster than torch's defaults."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from voxaudit.onednn import Activation, Layer, has_onednn, packed_linear

# Fewer queries at a time pay more for the calls, and more overflow the CPU's cache.
QUERY_TILE = 256
# Sums of exponentials between these have lost nothing, and leave room to multiply.
SAFE_SUMS = 2.0**-20, 2.0**100


@dataclass(frozen=True)
class Kernels:
    """One way to do a transformer's matrix products."""

    # Weight, bias and activation in; a layer that works in the weight's type out.
    product: Callable[[Tensor, Tensor | None, Activation], Layer]
    # Queries, keys and values in, as heads × frames × width; the same shape out. The queries are
    # scaled for a softmax in base 2.
    attention: Callable[[Tensor, Tensor, Tensor], Tensor]
    dtype: torch.dtype

    def linear(self, weight: Tensor, bias: Tensor | None, then: Activation = "none") -> Layer:
        """A layer from fp32 to fp32. In bf16, it takes the rows' mean through fp32.

        Rounding the weights shifts every frame the same way, and a time mean would keep that
        shift. What is left once the mean has gone rounds to noise, which averages out.
        """
        if self.dtype == torch.float32:
            return self.product(weight, bias, then)
        rounded = self.product(weight.to(self.dtype), None, "none")

        def layer(rows: Tensor) -> Tensor:
            mean, rest = self.centred(rows)
            return _apply(then, rounded(rest).float().add_(functional.linear(mean, weight, bias)))

        return layer

    def centred(self, rows: Tensor) -> tuple[Tensor, Tensor]:
        """The rows' mean in fp32, and what is left of them in this precision."""
        mean = rows.mean(dim=0)
        return mean, (rows - mean).to(self.dtype)


def has_bf16(device: torch.device) -> bool:
    """Whether the device has bf16 instructions. Emulating them is slower than fp32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    if not hasattr(torch.cpu, "get_capabilities"):  # the torch of the CUDA 12 pins
        return False
    return has_onednn() and bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def _apply(activation: Activation, values: Tensor) -> Tensor:
    return values if activation == "none" else getattr(functional, activation)(values)


def _default_product(weight: Tensor, bias: Tensor | None, then: Activation) -> Layer:
    return lambda rows: _apply(then, functional.linear(rows, weight, bias))


def _packed_then_activated(weight: Tensor, bias: Tensor | None, then: Activation) -> Layer:
    product = packed_linear(weight, bias)
    return lambda rows: _apply(then, product(rows))


def _fused_attention(queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    batch = queries[None], keys[None], values[None]
    return functional.scaled_dot_product_attention(*batch, scale=math.log(2))[0]


def _tiled_attention(queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    """Exact attention through oneDNN, which torch's fused CPU kernel doesn't use."""
    if queries.shape[1] < QUERY_TILE:  # too few to repay the packing
        return _fused_attention(queries.float(), keys.float(), values.float())
    heads = []
    for query, key, value in zip(queries, keys, values, strict=True):
        score, mix = packed_linear(key), packed_linear(value.T)
        tiles = query.contiguous().split(QUERY_TILE)
        heads.append(torch.cat([_attend(tile, score, mix) for tile in tiles]))
    return torch.stack(heads)


def _attend(queries: Tensor, score: Layer, mix: Layer) -> Tensor:
    """A softmax spends much of its time guarding against overflow, which few queries come near."""
    weights = score(queries).exp2_()
    sums = weights.sum(dim=1, keepdim=True)
    least, most = map(float, sums.aminmax())
    if SAFE_SUMS[0] < least and most < SAFE_SUMS[1]:
        return mix(weights).div_(sums)
    return mix((score(queries).float() * math.log(2)).softmax(dim=1).to(queries.dtype))


KERNELS = {
    ("cpu", "fp32"): Kernels(packed_linear, _tiled_attention, torch.float32),
    ("cpu", "bf16"): Kernels(packed_linear, _tiled_attention, torch.bfloat16),
    ("cuda", "fp32"): Kernels(_default_product, _fused_attention, torch.float32),
    ("cuda", "bf16"): Kernels(_default_product, _fused_attention, torch.bfloat16),
}
# Without AVX-512, oneDNN's GELU is slower than torch's, and attention doesn't repay its packing.
AVX2_KERNELS = Kernels(_packed_then_activated, _fused_attention, torch.float32)


def fastest(device: str, precision: str) -> Kernels:
    if (device, precision) == ("cpu", "fp32") and torch.backends.cpu.get_cpu_capability() == "AVX2":
        return AVX2_KERNELS
    return KERNELS[device, precision]
