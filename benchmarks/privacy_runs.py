"""The privacy experiment's runs: folds of speakers, trained networks, and their embeddings."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import torch

from voxaudit.audio.prepare import prepare
from voxaudit.corpora.attributes import traits
from voxaudit.corpora.inspection import read_corpus
from voxaudit.corpora.problems import require_acceptable
from voxaudit.digests import digest
from voxaudit.nusd import sampling, sweep
from voxaudit.nusd.networks import layer_vectors
from voxaudit.nusd.protection import fit_protection
from voxaudit.nusd.training import Cohort, Recipe, Trainer
from voxaudit.stats.folds import speaker_folds
from voxaudit.workflow.fingerprint import read_code

FOLDS = 4
EPOCHS = 10
RECIPE: dict[str, Any] = {
    "model": "ecapa",
    "epochs": EPOCHS,
    "learning_rate": 5e-3,
    "segment_samples": 30_720,
    "segments_per_class": 300,
}
SEGMENTS_PER_SPEAKER = 20


class Embedded(NamedTuple):
    """Segments of some speakers: a row of `pieces`, an embedding and a 0/1 vote for each."""

    pieces: pd.DataFrame
    vectors: np.ndarray
    votes: np.ndarray


@dataclass
class Experiment:
    """In rotation r, fold r is reported, the next chooses settings, and the other two train."""

    people: pd.DataFrame  # recording, speaker, gender, truth, any sites, and fold
    audio: dict[str, np.ndarray]
    cache: Path

    @classmethod
    def from_manifest(cls, manifest: Path, label: str, cache: Path) -> "Experiment":
        settings = {"corpus": {"format": "manifest", "path": str(manifest), "label": label}}
        corpus, digests = read_corpus(settings)
        require_acceptable("nusd", len(corpus.recordings), corpus.problems, exclude=False)
        people = corpus.recordings[["recording", "speaker"]]
        people = people.join(traits(corpus.recordings, label)).assign(fold=0)
        for fold in speaker_folds(people["speaker"], people["truth"], folds=FOLDS, repeats=1):
            people.iloc[fold.test, -1] = fold.fold
        audio = {name: prepare(source, {})[0] for name, source in corpus.sources.items()}
        code = read_code(Path(__file__)).digest
        cache = cache / digest([people.to_dict("list"), digests, code])
        cache.mkdir(parents=True, exist_ok=True)
        return cls(people.reset_index(drop=True), audio, cache)

    def roles(self, rotation: int) -> np.ndarray:
        turn = (self.people["fold"].to_numpy() - rotation) % FOLDS
        return np.select([turn == 0, turn == 1], ["test", "dev"], "train")

    def embedded(self, setting: dict[str, Any], rotation: int, seed: int, role: str) -> Embedded:
        """One role's segments under a setting. `components` and `noise` follow the baseline."""
        after = {key: setting[key] for key in ("components", "noise") if key in setting}
        run = self._run({} if after else setting, rotation, seed)
        pieces = self.people.iloc[run["rows"]].assign(order=run["order"])
        roles = self.roles(rotation)[run["rows"]]
        vectors, votes = run["vectors"], run["votes"]
        if after:
            training = (torch.from_numpy(run[name]) for name in ("training", "labels"))
            protection = fit_protection(next(training), next(training), seed, **after)
            released = protection.releaser()(torch.from_numpy(vectors))
            vectors, votes = released.numpy(), (protection.logits(released) > 0).int().numpy()
        chosen = roles == role
        return Embedded(pieces[chosen].reset_index(drop=True), vectors[chosen], votes[chosen])

    def _run(self, setting: dict[str, Any], rotation: int, seed: int) -> dict[str, np.ndarray]:
        path = self.cache / f"{digest(setting)}_{rotation}_{seed}.npz"
        if not path.exists():
            print(f"training {setting or 'the baseline'}, rotation {rotation}, seed {seed}")
            partial = path.with_suffix(".partial.npz")
            np.savez(partial, allow_pickle=False, **self._train(setting, rotation, seed))
            partial.replace(path)
        return dict(np.load(path))

    def _train(self, setting: dict[str, Any], rotation: int, seed: int) -> dict[str, np.ndarray]:
        """The last epoch is kept, so that no held-out speaker has a say in the weights."""
        people, roles = self.people, self.roles(rotation)
        variant = {"objective": "adversary", "lambda": 0, "blocks": {}} | setting
        recipe = Recipe(
            seed=seed,
            lambdas=sweep.lambdas({"variants": {"it": variant}}, "ecapa", "it"),
            **sweep.variant_fields(variant),
            **RECIPE,
        )
        names, speakers = people["recording"].tolist(), people["speaker"].to_numpy()
        cohort = Cohort(names, speakers, people["truth"].to_numpy(), roles, self.audio.__getitem__)
        trainer = Trainer(recipe, cohort)
        for epoch in range(1, EPOCHS + 1):
            trainer.train_epoch(epoch)

        cutter, network = trainer.cutter, trainer.network.eval()
        spans = sampling.probe_spans(
            speakers.tolist(), cutter.lengths, cutter.segment, SEGMENTS_PER_SPEAKER
        )
        spans = spans[roles[spans[:, 0]] != "train"]
        vectors = layer_vectors(network, cutter.batches(spans))["embedding"]
        padded = np.pad(vectors, [(0, 0), (0, network.embedding_size - vectors.shape[1])])
        with torch.inference_mode():
            votes = network.label_head(torch.from_numpy(padded))[:, 0].numpy() > 0
        return {
            "rows": spans[:, 0],
            "order": spans[:, 1] // cutter.segment,
            "vectors": vectors,
            "votes": votes.astype(int),
            "training": trainer.training_embeddings().numpy(),
            "labels": trainer.labels.numpy(),
        }
