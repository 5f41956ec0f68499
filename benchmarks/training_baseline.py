"""ECAPA with NUSD as the paper's code runs it: torch's own layers, and two full backward passes."""

from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from voxaudit.nusd import sampling
from voxaudit.nusd.training import HALF_BATCH, Cohort, Recipe, Trainer

SEGMENT, DEV_SEGMENTS, DEV_SPEAKERS, TRAINING_SPEAKERS = 61_440, 6_223, 35, 107
FEATURE_EXTRACTION_TENSORS = 96


def unit(inputs: int, outputs: int, kernel: int = 1, stride: int = 1, gap: int = 0) -> nn.Module:
    layer = nn.Conv1d(inputs, outputs, kernel, stride, gap, gap or 1, bias=False)
    return nn.Sequential(layer, nn.ReLU(), nn.BatchNorm1d(outputs))


class Block(nn.Module):
    def __init__(self, dilation: int) -> None:
        super().__init__()
        self.first = unit(128, 128)
        self.scales = nn.ModuleList(unit(16, 16, 3, gap=dilation) for _ in range(7))
        self.last = unit(128, 128)
        self.gate = nn.Sequential(nn.Linear(128, 64), nn.Tanh(), nn.Linear(64, 128), nn.Sigmoid())

    def forward(self, x: Tensor) -> Tensor:
        parts = list(self.first(x).split(16, dim=1))
        for i, scale in enumerate(self.scales):
            parts[i] = scale(parts[i] + parts[i - 1] if i else parts[i])
        y = self.last(torch.cat(parts, dim=1))
        return x + y * self.gate(y.mean(dim=2))[..., None]


class PlainEcapa(nn.Module):
    def __init__(self, speakers: int) -> None:
        super().__init__()
        self.stem = unit(1, 128, 1024, 512)
        self.blocks = nn.ModuleList(map(Block, (2, 3, 4)))
        self.mix = nn.Conv1d(384, 384, 1)
        self.attend = nn.Sequential(nn.Conv1d(384, 64, 1), nn.Tanh(), nn.Conv1d(64, 384, 1))
        self.embed = nn.Sequential(nn.BatchNorm1d(768), nn.Linear(768, 128), nn.BatchNorm1d(128))
        self.heads = nn.ModuleList(
            nn.Sequential(nn.Linear(128, size), nn.BatchNorm1d(size))
            for size in (1, speakers)
            if size
        )

    def copy_weights(self, ours: nn.Module) -> None:
        """The layers are in the same order, after our three buffers."""
        theirs = list(ours.state_dict().values())[3:]
        self.load_state_dict(dict(zip(self.state_dict(), theirs, strict=True)))

    def embedding(self, x: Tensor) -> Tensor:
        a = self.stem(x)
        b = self.blocks[0](a)
        c = self.blocks[1](a + b)
        d = self.blocks[2](a + b + c)
        x = self.mix(torch.cat([b, c, d], dim=1)).relu()
        shares = self.attend(x).softmax(dim=2)
        mean = (shares * x).sum(dim=2)
        deviation = ((shares * x**2).sum(dim=2) - mean**2).clamp(min=1e-9).sqrt()
        return self.embed(torch.cat([mean, deviation], dim=1))

    def forward(self, x: Tensor) -> tuple[Tensor, Tensor]:
        embedding = self.embedding(x)
        return self.heads[0](embedding)[:, 0], self.heads[1](embedding)


class PlainRun:
    """A trainer's twin. Its segments are cut and normalised beforehand, in the host's memory."""

    def __init__(self, twin: Trainer, dev: Tensor) -> None:
        self.twin, self.dev, network = twin, dev, twin.network
        mean, deviation = network.input_mean.cpu(), network.input_std.cpu()
        self.segments = (twin.cutter.cut(twin.spans) - mean) / deviation
        self.network = PlainEcapa(TRAINING_SPEAKERS).to(twin.device)
        self.network.copy_weights(network)
        self.optimiser = torch.optim.Adam(self.network.parameters(), twin.recipe.learning_rate)

    def step(self, batch: np.ndarray) -> None:
        twin, parameters = self.twin, list(self.network.parameters())
        inputs = (
            part[batch].to(twin.device) for part in (self.segments, twin.labels, twin.speakers)
        )
        logits, speaker_logits = self.network(next(inputs))
        label = functional.binary_cross_entropy_with_logits(logits, next(inputs))
        speaker = functional.cross_entropy(speaker_logits, next(inputs))
        early, late = (
            torch.autograd.grad(label - weight * speaker, parameters, retain_graph=True)
            for weight in twin.recipe.lambdas or ()
        )
        for i, parameter in enumerate(parameters):
            parameter.grad = (early if i < FEATURE_EXTRACTION_TENSORS else late)[i]
        self.optimiser.step()

    def run_epoch(self, epoch: int) -> Tensor:
        self.network.train()
        for batch in batches_of(self.twin, epoch):
            self.step(batch)
        return self.logits(self.dev)

    @torch.inference_mode()
    def logits(self, segments: Tensor) -> Tensor:
        self.network.eval()
        batches = segments.split(2 * HALF_BATCH)
        return torch.cat([self.network(batch.to(self.twin.device))[0] for batch in batches]).cpu()


def batches_of(trainer: Trainer, epoch: int) -> np.ndarray:
    return sampling.epoch_batches(len(trainer.spans) // 2, HALF_BATCH, trainer.recipe.seed, epoch)


def papers_recipe(seed: int) -> Recipe:
    return Recipe("ecapa", seed, 1, 5e-3, (4e-5, 8e-6), SEGMENT, 468)


def noise_cohort() -> Cohort:
    """Synthetic noise in DAIC-WOZ's shapes: 47 steps an epoch, and 6,223 dev segments."""
    noise = np.random.default_rng(0).standard_normal(200 * SEGMENT, np.float32)
    sizes = [9] * TRAINING_SPEAKERS + [*map(len, np.array_split(range(DEV_SEGMENTS), DEV_SPEAKERS))]
    audio: Mapping[str, np.ndarray] = {
        str(i): noise[7001 * i :][: size * SEGMENT] for i, size in enumerate(sizes)
    }
    splits = np.repeat(["train", "dev"], [TRAINING_SPEAKERS, DEV_SPEAKERS])
    labels = np.arange(len(audio)) % 2
    return Cohort(list(audio), np.array(list(audio)), labels, splits, audio.__getitem__)


def dev_spans(trainer: Trainer) -> np.ndarray:
    return sampling.whole_spans(trainer.cohort.members("dev"), trainer.cutter.lengths, SEGMENT)


def dev_segments(trainer: Trainer) -> Tensor:
    mean, deviation = trainer.network.input_mean.cpu(), trainer.network.input_std.cpu()
    return trainer.cutter.cut(dev_spans(trainer)).sub_(mean).div_(deviation)


def logits_error(trainer: Trainer, plain: PlainRun) -> float:
    """The relative error of dev logits, from equal weights."""
    plain.network.copy_weights(trainer.network)
    trainer.network.eval()
    with torch.inference_mode():
        return _error(trainer.score(dev_spans(trainer)[:100]).cpu(), plain.logits(plain.dev[:100]))


def gradient_error(trainer: Trainer, plain: PlainRun) -> float:
    """The same for one step's gradient. Over a whole epoch, training magnifies any rounding."""
    plain.network.copy_weights(trainer.network)
    gradients = []
    for run in (trainer, plain):
        run.network.train()
        run.step(batches_of(trainer, 1)[0])
        found = [p.grad.flatten() for p in run.network.parameters() if p.grad is not None]
        gradients.append(torch.cat(found))
    return _error(*gradients)


def _error(ours: Tensor, theirs: Tensor) -> float:
    return float((ours - theirs).norm() / theirs.norm())
