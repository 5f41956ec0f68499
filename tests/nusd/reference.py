"""Training written the plain way: torch's own layers, `.backward()` and unfused Adam.

It takes a trainer's first weights and its draw of segments, and shares none of its arithmetic.
"""

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from training_baseline import PlainEcapa
from voxaudit.nusd.sampling import epoch_batches

# Each parameter's block, by the start of its name in the plain network.
BLOCKS = {
    **{f"blocks.{i}.": f"block{i + 1}" for i in range(3)},
    **{"stem.": "stem", "mix.": "mix", "attend.": "pooling", "embed.": "embedding"},
    **{"convolutions.0.": "conv1", "convolutions.1.": "conv2"},
    **{"heads.0.": "label_head", "heads.1.": "speaker_head"},
}
EXTRACTION = {"stem", "block1", "block2", "block3", "conv1", "conv2"}


class PlainDepAudioNet(nn.Module):
    def __init__(self, speakers, mel):
        super().__init__()
        layers = [nn.Conv1d(40 if mel else 128, 128, 3, padding=1)]
        layers = layers if mel else [nn.Conv1d(1, 128, 1024, 512), *layers]
        self.convolutions = nn.Sequential(
            *(nn.Sequential(layer, nn.BatchNorm1d(128), nn.ReLU()) for layer in layers)
        )
        self.lstm = nn.LSTM(128, 128, num_layers=2, batch_first=True)
        self.heads = nn.ModuleList(nn.Linear(128, size) for size in (1, speakers) if size)

    def embedding(self, x):
        x = functional.dropout(functional.max_pool1d(self.convolutions(x), 3), 0.05, self.training)
        return self.lstm(x.transpose(1, 2))[0][:, -1]


def block_of(name):
    if name.startswith("lstm."):
        return "lstm1" if name.endswith("l0") else "lstm2"
    return next(block for start, block in BLOCKS.items() if name.startswith(start))


def speaker_term(objective, logits, speakers):
    uniform = torch.full_like(logits, 1 / logits.shape[1])
    if objective in ("maximise", "adversary"):
        return -functional.cross_entropy(logits, speakers)
    if objective == "equalise_variance":
        return functional.mse_loss(logits.softmax(dim=1), uniform, reduction="sum") / len(logits)
    return functional.kl_div(logits.log_softmax(dim=1), uniform, reduction="batchmean")


def layer_weights(weights):
    """A state dict's tensors, in order, less the three buffers that only our networks have."""
    return [v for k, v in weights.items() if k not in ("input_mean", "input_std", "kept")]


class Reference:
    def __init__(self, trainer, objective="maximise"):
        self.recipe, self.objective, self.cohort = trainer.recipe, objective, trainer.cohort
        self.spans, self.segments = trainer.spans, trainer.cutter.cut(trainer.spans)
        ours = trainer.network
        self.mean, self.deviation = ours.input_mean.clone(), ours.input_std.clone()
        self.known = sorted(set(self.cohort.speakers[self.cohort.splits == "train"]))
        speakers = len(self.known) if self.recipe.lambdas else 0
        if self.recipe.model == "ecapa":
            self.network = PlainEcapa(speakers)
        else:
            self.network = PlainDepAudioNet(speakers, mel=self.recipe.model == "depaudionet_mel")
        self.network.to(self.mean.dtype)
        self.load(ours.state_dict())

    def load(self, weights):
        names = self.network.state_dict()
        self.network.load_state_dict(dict(zip(names, layer_weights(weights), strict=True)))

    def embedding(self, segments):
        values = self.network.embedding((segments - self.mean) / self.deviation)
        kept = self.recipe.dimensions or 128
        return functional.pad(values[:, :kept], (0, 128 - kept))

    def train(self, epochs):
        recipe, rows = self.recipe, self.spans[:, 0]
        labels = torch.tensor(self.cohort.labels[rows]).to(self.mean.dtype)
        speakers = torch.tensor([self.known.index(name) for name in self.cohort.speakers[rows]])
        optimiser = torch.optim.Adam(self.network.parameters(), recipe.learning_rate, foreach=False)
        schedule = torch.optim.lr_scheduler.StepLR(optimiser, 2, 0.9)
        self.network.train()
        for epoch in range(1, epochs + 1):
            torch.manual_seed(int(np.random.default_rng([recipe.seed, 3, epoch]).integers(2**63)))
            for batch in epoch_batches(len(rows) // 2, 10, recipe.seed, epoch):
                self.set_gradients(self.segments[batch], labels[batch], speakers[batch])
                optimiser.step()
            schedule.step()
        return self

    def set_gradients(self, segments, labels, speakers):
        embedding, heads = self.embedding(segments), self.network.heads
        label_loss = functional.binary_cross_entropy_with_logits(heads[0](embedding)[:, 0], labels)
        total = self.gradients(label_loss)
        if self.recipe.lambdas:
            logits = heads[1](embedding)
            term = self.gradients(speaker_term(self.objective, logits, speakers))
            if learns := self.objective in ("adversary", "confuse"):
                own = self.gradients(functional.cross_entropy(logits, speakers))
            for name in total:
                block = block_of(name)
                weight = self.recipe.blocks.get(block, self.recipe.lambdas[block not in EXTRACTION])
                total[name] += weight * term[name]
                if learns and block == "speaker_head":
                    total[name] = own[name]
        for name, parameter in self.network.named_parameters():
            parameter.grad = total[name]

    def gradients(self, loss):
        for parameter in self.network.parameters():
            parameter.grad = torch.zeros_like(parameter)
        loss.backward(retain_graph=True)
        return {name: parameter.grad for name, parameter in self.network.named_parameters()}

    @torch.no_grad()
    def whole_recording(self, samples):
        """Each segment's embedding and logit, from a recording's raw samples."""
        size = self.recipe.segment_samples
        scaled = torch.tensor((samples - samples.mean()) / samples.std())
        segments = functional.pad(scaled, (0, -len(scaled) % size)).view(-1, 1, size)
        self.network.eval()
        embedding = self.embedding(segments)
        return embedding.numpy(), self.network.heads[0](embedding)[:, 0].numpy()
