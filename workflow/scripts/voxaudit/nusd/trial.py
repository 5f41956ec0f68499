"""One training step and one scoring on a GPU and on the CPU, before a job trusts the GPU.

`STEP_LIMIT` lies between what rounding does and what a fault does. On a CPU, steps in 32-bit and
64-bit numbers differed by at most 0.04% in 36 trials, and a step with scrambled gradients by 53% or
more.
"""

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor, nn

from voxaudit.nusd import sampling
from voxaudit.nusd.checkpoint import weights_of
from voxaudit.nusd.training import HALF_BATCH, Cohort, Recipe, Trainer

AFFECTS_NO_RESULT = True
LOGIT_LIMIT, STEP_LIMIT = 1e-3, 0.1
# A tensor is judged as if it had at least this share of the whole gradient.
LEAST_SHARE = 1e-4


def training_errors(
    kind: type[Trainer], recipe: Recipe, device: str
) -> dict[str, tuple[float, float]]:
    """How far a trainer on `device` ends from the CPU's after one batch, each with its limit."""
    recipe = replace(recipe, segments_per_class=HALF_BATCH, components=None, noise=0)
    cohort = _one_batch(recipe.segment_samples)
    theirs, ours = Trainer(recipe, cohort), kind(recipe, cohort, device)
    start = weights_of(theirs.network)
    for trainer in (theirs, ours):
        for module in trainer.network.modules():
            if isinstance(module, nn.Dropout):  # each device draws its own masks
                module.p = 0
        trainer.train_epoch(1)
    step = _step_error(start, weights_of(ours.network), theirs.network)

    ours.network.load_state_dict(theirs.network.state_dict())
    spans = sampling.whole_spans(range(8), theirs.cutter.lengths, theirs.cutter.segment)
    for trainer in (theirs, ours):
        trainer.network.eval()
    with torch.inference_mode():
        logits, expected = ours.score(spans).cpu(), theirs.score(spans)
    error = float((logits - expected).abs().max() / expected.abs().max().clamp(min=1))
    return {"a training step": (step, STEP_LIMIT), "the scores": (error, LOGIT_LIMIT)}


def _step_error(start: dict[str, Tensor], moved: dict[str, Tensor], right: nn.Module) -> float:
    """The worst tensor's misplaced movement, as a share of its movement.

    Adam's first step has the same size for every weight, so rounding reverses it where a gradient
    is next to nothing. Each weight therefore counts by the size of its gradient.
    """
    wrong, whole = [], []
    for name, weight in right.named_parameters():
        assert weight.grad is not None
        size, end = weight.grad.abs(), weight.detach()
        wrong.append((size * (moved[name] - end).abs()).sum())
        whole.append((size * (end - start[name]).abs()).sum())
    wholes = torch.stack(whole)
    return float((torch.stack(wrong) / wholes.clamp(min=LEAST_SHARE * wholes.sum())).max())


def _one_batch(samples: int) -> Cohort:
    """Synthetic tones in noise, a segment each."""
    rng, count = np.random.default_rng(0), 2 * HALF_BATCH
    time = np.arange(samples) / sampling.SAMPLE_RATE
    audio = {
        str(i): (np.sin(time * rng.uniform(600, 6000)) + rng.normal(size=samples)).astype("f4")
        for i in range(count)
    }
    names = list(audio)
    splits = np.full(count, "train")
    return Cohort(names, np.array(names), np.arange(count) % 2, splits, audio.__getitem__)
