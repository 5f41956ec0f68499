"""Degrading a trained network's embedding before anyone gets it, under a refitted label head."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields

import numpy as np
import torch
from torch import Tensor

PREFIX = "protection."


@dataclass(frozen=True)
class Protection:
    """An embedding becomes `(embedding − mean) @ axes`, plus Gaussian noise of `spread`."""

    mean: Tensor
    axes: Tensor
    spread: Tensor
    weight: Tensor  # the label head's
    bias: Tensor
    seed: Tensor

    def releaser(self) -> Callable[[Tensor], Tensor]:
        """From embeddings to what is given out. Every row gets new noise, on any device alike."""
        rng = np.random.default_rng([int(self.seed), 5])
        return lambda embeddings: _noisy(
            (embeddings.cpu() - self.mean) @ self.axes, self.spread, rng
        )

    def logits(self, released: Tensor) -> Tensor:
        return released @ self.weight + self.bias

    def weights(self) -> dict[str, Tensor]:
        """To store beside the network's."""
        return {PREFIX + f.name: getattr(self, f.name).contiguous() for f in fields(self)}


def stored_protection(weights: Mapping[str, Tensor]) -> Protection | None:
    own = {k.removeprefix(PREFIX): v for k, v in weights.items() if k.startswith(PREFIX)}
    return Protection(**own) if own else None


def fit_protection(
    embeddings: Tensor, labels: Tensor, seed: int, components: int | None = None, noise: float = 0
) -> Protection:
    """Keep the first principal components, then add `noise` deviations to each number.

    It is fitted on the training segments alone.
    """
    from sklearn.linear_model import LogisticRegression

    mean = embeddings.mean(dim=0)
    centred, axes = embeddings - mean, torch.eye(len(mean))
    if components:
        _, directions = torch.linalg.eigh((centred.T @ centred).double())
        axes = directions.flip(1)[:, :components].float()
    spread = noise * (centred @ axes).std(dim=0)
    released = _noisy(centred @ axes, spread, np.random.default_rng([seed, 4]))
    head = LogisticRegression(class_weight="balanced", max_iter=1000).fit(released, labels)
    weight, bias = (torch.tensor(part[0]).float() for part in (head.coef_, head.intercept_))
    return Protection(mean, axes, spread, weight, bias, torch.tensor(seed))


def _noisy(values: Tensor, spread: Tensor, rng: np.random.Generator) -> Tensor:
    return values + spread * torch.from_numpy(rng.standard_normal(values.shape, np.float32))
