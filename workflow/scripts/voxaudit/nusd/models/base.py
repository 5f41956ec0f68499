"""What training, GDV and the probes need from a network."""

from collections.abc import Callable
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor, nn

from voxaudit.nusd.protection import Protection


class Network(nn.Module):
    """An encoder with a label head and, for disentanglement, a speaker head.

    A subclass builds its speaker head last, so that one seed gives the baseline, USD and NUSD the
    same initial weights everywhere else.
    """

    # The child modules that make up feature extraction (FE). The others are processing (FP).
    extraction_blocks: ClassVar[tuple[str, ...]]
    # The activations that `encode` returns, in order. GDV reads them; the last is "embedding".
    gdv_layers: ClassVar[tuple[str, ...]]
    input_channels: ClassVar[int] = 1
    samples_per_step: ClassVar[int] = 1
    embedding_size: ClassVar[int] = 128
    # Turns a recording's samples into (channels, steps). None means the samples themselves.
    front_end: ClassVar["staticmethod[[np.ndarray], np.ndarray] | None"] = None

    label_head: nn.Module
    speaker_head: nn.Module | None
    input_mean: Tensor
    input_std: Tensor
    kept: Tensor  # 1 for each of the embedding's dimensions that is in use
    protection: Protection | None = (
        None  # fitted after training, and then in the label head's place
    )

    def __init__(self) -> None:
        super().__init__()
        # Buffers, so that saved weights carry the training set's normalisation with them.
        self.register_buffer("input_mean", torch.zeros(self.input_channels, 1))
        self.register_buffer("input_std", torch.ones(self.input_channels, 1))
        self.register_buffer("kept", torch.ones(self.embedding_size))

    def encode(self, inputs: Tensor) -> tuple[Tensor, ...]:
        """One activation for each of `gdv_layers`: (batch, channels[, frames])."""
        raise NotImplementedError

    def activations(self, segments: Tensor) -> dict[str, Tensor]:
        inputs = (segments - self.input_mean).div_(self.input_std)
        return dict(zip(self.gdv_layers, self.encode(inputs), strict=True))

    def forward(self, segments: Tensor) -> tuple[Tensor, Tensor | None]:
        """The label's logit, and the speakers' logits where there is a speaker head."""
        embedding = self.activations(segments)["embedding"] * self.kept
        speakers = None if self.speaker_head is None else self.speaker_head(embedding)
        return self.label_head(embedding).squeeze(1), speakers

    def scorer(self) -> Callable[[Tensor], Tensor]:
        """From segments to the label's logits. For inference mode, until the weights change."""
        if (protection := self.protection) is None:
            return lambda segments: self(segments)[0]
        release = protection.releaser()
        return lambda segments: protection.logits(release(self.kept_embedding(segments)))

    def kept_embedding(self, segments: Tensor) -> Tensor:
        return self.activations(segments)["embedding"][:, self.kept.bool()]

    def parameter_count(self) -> int:
        return sum(p.numel() for p in self.parameters() if p.requires_grad)
