"""Training for a GPU, where so small a network waits on the host and on kernel launches.

Segments stay on the device, a step is one CUDA graph, and scoring takes large batches. On a CPU
the same code runs without the graph, so only a machine with a card can test that.
"""

import copy

import numpy as np
import torch
from torch import Tensor

from voxaudit.nusd.training import HALF_BATCH, Cohort, Recipe, Step, Trainer

SCORING_BATCH = 512
WARM_UP_STEPS = 3


class ResidentTrainer(Trainer):
    def __init__(self, recipe: Recipe, cohort: Cohort, device: str = "cpu") -> None:
        super().__init__(recipe, cohort, device)
        self.graphed = torch.device(device).type == "cuda"
        self.training_set = [
            part.to(device) for part in (self._cut(self.spans), self.labels, self.speakers)
        ]
        # A graph reads the same addresses each time, so these two are only ever overwritten.
        self.batch = torch.arange(2 * HALF_BATCH, device=device) % len(self.spans)
        self.rate = torch.tensor(recipe.learning_rate, device=device)
        self.captured: tuple[torch.cuda.CUDAGraph, Step] | None = None
        self.scored: dict[bytes, Tensor] = {}

    def train_epoch(self, epoch: int) -> dict[str, float]:
        # Not in the constructor: resuming replaces the optimiser's tensors.
        if self.graphed and self.captured is None:
            self._capture()
        return super().train_epoch(epoch)

    def set_rate(self, rate: float) -> None:
        self.optimiser.rate = self.rate.fill_(rate)

    def step(self, batch: np.ndarray) -> Step:
        self.batch.copy_(torch.from_numpy(batch))
        if self.captured is None:
            return self._update()
        graph, (logits, label_loss, speaker_loss) = self.captured
        graph.replay()
        return logits.clone(), label_loss.clone(), speaker_loss.clone()

    def score(self, spans: np.ndarray) -> Tensor:
        if spans.tobytes() not in self.scored:
            self.scored.clear()
            self.scored[spans.tobytes()] = self._cut(spans)
        return self.logits(self.scored[spans.tobytes()].split(SCORING_BATCH))

    def warm_up(self) -> None:
        """Take a few steps, so that every lazy buffer exists, and undo them in place."""
        weights = copy.deepcopy(self.network.state_dict())
        moments = {p: copy.deepcopy(state) for p, state in self.optimiser.state.items()}
        self.set_rate(self.recipe.learning_rate)
        self.network.train()
        for _ in range(WARM_UP_STEPS):
            self._update()
        self.network.load_state_dict(weights)
        for parameter, state in self.optimiser.state.items():
            for name, value in state.items():
                value.copy_(moments[parameter][name] if moments else torch.zeros_like(value))

    def _capture(self) -> None:
        side = torch.cuda.Stream()
        side.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(side):
            self.warm_up()
        torch.cuda.current_stream().wait_stream(side)
        self.network.zero_grad(set_to_none=True)
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph, stream=side):
            self.captured = graph, self._update()

    def _update(self) -> Step:
        return self.update(*(part[self.batch] for part in self.training_set))

    def _cut(self, spans: np.ndarray) -> Tensor:
        return torch.cat([batch.to(self.device) for batch in self.cutter.batches(spans)])
