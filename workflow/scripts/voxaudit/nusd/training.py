"""Trains one network by the paper's recipe: as a baseline, or against a speaker head.

The mean and standard deviation of the drawn segments normalise all three sets, and are saved with
the weights. Adam takes batches of 10 segments from each class, and its rate falls by a tenth after
every second epoch. All the settings of one seed start from the same weights and see the same
batches.

A run uses one thread, so on one CPU and one version of torch a seed always gives the same weights.
A killed run resumes from its last finished epoch, unless its settings, labels, audio, code or
version of torch have changed.
"""

import hashlib
import json
import logging
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.optim.adam import adam

from voxaudit.errors import InputError
from voxaudit.nusd import sampling, scoring
from voxaudit.nusd.checkpoint import Moments, Progress, resume, save_checkpoint, weights_of
from voxaudit.nusd.networks import build_network
from voxaudit.nusd.objectives import OBJECTIVES, block_lambdas, set_gradients
from voxaudit.nusd.protection import fit_protection
from voxaudit.nusd.segments import SegmentCutter

log = logging.getLogger(__name__)

HALF_BATCH = 10
DECAY = 0.9
EPOCHS_PER_DECAY = 2

# The logits, the label loss and the speaker loss, which for a baseline is NaN.
Step = tuple[Tensor, Tensor, Tensor]


@dataclass(frozen=True)
class Recipe:
    model: str  # its name in `networks.NETWORKS`
    seed: int
    epochs: int
    learning_rate: float
    lambdas: tuple[float, float] | None = None  # (FE, FP). None is the baseline.
    segment_samples: int = 61_440
    segments_per_class: int | None = None  # None is as many as the smaller class has.
    objective: str = "maximise"  # its name in `objectives.OBJECTIVES`
    blocks: dict[str, float] = field(default_factory=dict)  # λs that replace those above
    dimensions: int | None = None  # of the embedding, to keep. None is all.
    components: int | None = None  # these two are applied after training: see `protection`
    noise: float = 0


@dataclass(frozen=True)
class Cohort:
    """Labelled recordings as parallel arrays, and the way to their 16 kHz samples."""

    recordings: list[str]
    speakers: np.ndarray
    labels: np.ndarray
    splits: np.ndarray  # "train", "dev" or "test"
    load: Callable[[str], np.ndarray]

    def members(self, *splits: str) -> np.ndarray:
        return np.flatnonzero(np.isin(self.splits, splits))


class Adam:
    """`torch.optim.Adam(fused=True)`, through torch's function for its step.

    That class imports torch's compiler, which takes two fifths of a training job's start.
    """

    def __init__(self, network: nn.Module, rate: float | Tensor) -> None:
        self.network, self.rate = network, rate
        self.state: Moments = {}

    @torch.no_grad()
    def step(self) -> None:
        gradients = {w: w.grad for w in self.network.parameters() if w.grad is not None}
        for weight in gradients.keys() - self.state.keys():
            self.state[weight] = {
                "exp_avg": torch.zeros_like(weight),
                "exp_avg_sq": torch.zeros_like(weight),
                "step": torch.zeros((), device=weight.device),
            }
        states = [self.state[weight] for weight in gradients]
        adam(
            params=list(gradients),
            grads=list(gradients.values()),
            exp_avgs=[state["exp_avg"] for state in states],
            exp_avg_sqs=[state["exp_avg_sq"] for state in states],
            max_exp_avg_sqs=[],
            state_steps=[state["step"] for state in states],
            lr=self.rate,
            beta1=0.9,
            beta2=0.999,
            eps=1e-8,
            weight_decay=0,
            amsgrad=False,
            maximize=False,
            fused=True,  # which a CUDA graph can also capture
        )


class Trainer:
    """One run. The crop and the balanced subset are drawn once, from the seed alone."""

    def __init__(self, recipe: Recipe, cohort: Cohort, device: str = "cpu") -> None:
        self.recipe, self.cohort, self.device = recipe, cohort, device
        train = cohort.members("train")
        speakers = np.unique(cohort.speakers[train])
        torch.manual_seed(recipe.seed)
        self.network = build_network(recipe.model, len(speakers) if recipe.lambdas else 0)
        self.lambdas = block_lambdas(self.network, *(recipe.lambdas or (0.0, 0.0))) | recipe.blocks
        self.objective = OBJECTIVES[recipe.objective]
        if recipe.dimensions:
            self.network.kept[recipe.dimensions :] = 0
        self.cutter = SegmentCutter(
            cohort.load, cohort.recordings, self.network, recipe.segment_samples
        )

        lengths, segment = self.cutter.lengths, self.cutter.segment
        self.steps_per_second = sampling.SAMPLE_RATE / self.network.samples_per_step
        self.crop = sampling.crop_length(lengths[train], segment, self.steps_per_second)
        rng = np.random.default_rng(recipe.seed)
        spans = sampling.cropped_spans(train, lengths, self.crop, segment, rng)
        subset = sampling.balanced_subset(
            cohort.labels[spans[:, 0]], recipe.segments_per_class, rng
        )
        self.spans = spans[subset.ravel()]
        self.labels = torch.tensor(cohort.labels[self.spans[:, 0]], dtype=torch.float32)
        self.speakers = torch.tensor(np.searchsorted(speakers, cohort.speakers[self.spans[:, 0]]))

        self.network.input_mean, self.network.input_std = self.cutter.moments(self.spans)
        self.network.to(device)
        self.optimiser = Adam(self.network, recipe.learning_rate)

    def facts(self) -> dict[str, float]:
        """What the recipe came to on this corpus."""
        lengths = self.cutter.lengths[self.cohort.members("train")]
        return {
            "parameters": self.network.parameter_count(),
            "crop_seconds": self.crop / self.steps_per_second,
            "recordings_under_crop": int((lengths < self.crop).sum()),
            "segments_per_class": len(self.spans) // 2,
        }

    def checkpoint_key(self, code: str) -> str:
        """A digest of all that decides the weights: recipe, labels, audio, our code and torch."""
        cohort = self.cohort
        data = [
            (
                str(cohort.speakers[i]),
                int(cohort.labels[i]),
                cohort.splits[i],
                self.cutter.summary(i),
            )
            for i in cohort.members("train", "dev")
        ]
        described = json.dumps([asdict(self.recipe), data, code, torch.__version__])
        return hashlib.sha256(described.encode()).hexdigest()

    def fit(self, checkpoint: Path | None = None, code: str = "") -> Progress:
        """Train to the last epoch, from the checkpoint if this same run left one there."""
        progress = Progress()
        if checkpoint:
            key = self.checkpoint_key(code)
            progress = resume(checkpoint, key, self.network, self.optimiser.state)
        for epoch in range(len(progress.history) + 1, self.recipe.epochs + 1):
            row = self.run_epoch(epoch)
            if all(row["selection_score"] > past["selection_score"] for past in progress.history):
                progress.selected = weights_of(self.network)
            progress.history.append(row)
            if checkpoint:
                save_checkpoint(checkpoint, key, self.network, self.optimiser.state, progress)
            log.info(", ".join(f"{name} {value:.4g}" for name, value in row.items()))
        return progress

    def finish(self, weights: dict[str, Tensor]) -> dict[str, Tensor]:
        """Take on an epoch's weights and fit any protection to them. It returns what to store."""
        recipe, network = self.recipe, self.network
        network.load_state_dict(weights)
        if not (recipe.components or recipe.noise):
            return weights
        network.protection = fit_protection(
            self.training_embeddings(), self.labels, recipe.seed, recipe.components, recipe.noise
        )
        return weights | network.protection.weights()

    @torch.no_grad()
    def training_embeddings(self) -> Tensor:
        self.network.eval()
        batches = (batch.to(self.device) for batch in self.cutter.batches(self.spans))
        return torch.cat([*map(self.network.kept_embedding, batches)]).cpu()

    def run_epoch(self, epoch: int) -> dict[str, float]:
        """Train for an epoch and score the dev set: a row of the history."""
        row = self.train_epoch(epoch)
        dev = self.cohort.members("dev")
        truth, scores = scoring.speaker_scores(
            self.vote_fractions(dev), self.cohort.speakers[dev], self.cohort.labels[dev]
        )
        dev_f1 = scoring.f1_scores(truth, scoring.decide(scores)).average
        dev_loss = scoring.vote_loss(truth, scores)
        selection = scoring.selection_score(dev_f1, dev_loss, row["train_f1"], row["train_loss"])
        return row | {"dev_loss": dev_loss, "dev_f1": dev_f1, "selection_score": selection}

    def train_epoch(self, epoch: int) -> dict[str, float]:
        rate = self.recipe.learning_rate * DECAY ** ((epoch - 1) // EPOCHS_PER_DECAY)
        self.set_rate(rate)
        # Dropout is seeded for each epoch, so a resumed run draws what an unbroken one would.
        torch.manual_seed(int(np.random.default_rng([self.recipe.seed, 3, epoch]).integers(2**63)))
        self.network.train()
        batches = sampling.epoch_batches(len(self.spans) // 2, HALF_BATCH, self.recipe.seed, epoch)
        logits, label_loss, speaker_loss = (
            torch.stack(values).cpu() for values in zip(*map(self.step, batches), strict=True)
        )
        self._require_finite(label_loss, speaker_loss if self.recipe.lambdas else label_loss)
        f1s = map(scoring.f1_scores, self.labels.numpy()[batches], logits.numpy() > 0)
        return {
            "epoch": epoch,
            "learning_rate": rate,
            "train_loss": label_loss.mean().item(),
            "speaker_loss": speaker_loss.mean().item(),
            "train_f1": float(np.mean([f1.average for f1 in f1s])),
        }

    def set_rate(self, rate: float) -> None:
        self.optimiser.rate = rate

    def step(self, batch: np.ndarray) -> Step:
        parts = self.cutter.cut(self.spans[batch]), self.labels[batch], self.speakers[batch]
        return self.update(*(part.to(self.device) for part in parts))

    def update(self, segments: Tensor, labels: Tensor, speakers: Tensor) -> Step:
        logits, speaker_logits = self.network(segments)
        label_loss = functional.binary_cross_entropy_with_logits(logits, labels)
        speaker_loss, speaker_term = torch.full_like(label_loss, torch.nan), None
        if speaker_logits is not None:
            speaker_loss = functional.cross_entropy(speaker_logits, speakers)
            speaker_term = self.objective.term(speaker_logits, speakers)
        adversary_loss = speaker_loss if self.objective.adversary else None
        set_gradients(self.network, label_loss, speaker_term, self.lambdas, adversary_loss)
        self.optimiser.step()
        return logits.detach(), label_loss.detach(), speaker_loss.detach()

    @torch.inference_mode()
    def vote_fractions(self, recordings: np.ndarray) -> np.ndarray:
        """Each whole recording's fraction of positive segments. `recordings` must be ascending."""
        self.network.eval()
        spans = sampling.whole_spans(recordings, self.cutter.lengths, self.cutter.segment)
        logits = self.score(spans).cpu()
        self._require_finite(logits)
        return scoring.group_means(logits.numpy() > 0, spans[:, 0])

    def score(self, spans: np.ndarray) -> Tensor:
        return self.logits(batch.to(self.device) for batch in self.cutter.batches(spans))

    @torch.inference_mode()
    def logits(self, batches: Iterable[Tensor]) -> Tensor:
        return torch.cat([*map(self.network.scorer(), batches)])

    def _require_finite(self, *outputs: Tensor) -> None:
        # Weights too: a ReLU or a saturated gate can hide a broken weight from the outputs.
        tensors = (*outputs, *self.network.state_dict().values())
        if not all(tensor.isfinite().all() for tensor in tensors):
            recipe = self.recipe
            raise InputError(
                f"Training {type(self.network).__name__} with seed {recipe.seed} diverged (its "
                f"loss or weights are no longer finite) at learning rate "
                f"{recipe.learning_rate:g} and λ {recipe.lambdas or 0}: lower nusd.learning_rates "
                "or this setting's λ."
            )
