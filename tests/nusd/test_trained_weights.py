"""Where training ends, against a plain reference. Right gradients alone prove nothing."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from nusd.cohorts import tones
from nusd.reference import Reference, layer_weights
from voxaudit.nusd.objectives import OBJECTIVES
from voxaudit.nusd.resident import ResidentTrainer
from voxaudit.nusd.sampling import whole_spans
from voxaudit.nusd.sweep import variant_fields
from voxaudit.nusd.training import Recipe, Trainer

# Two steps an epoch. The λs are large, so that a term in the wrong block shows.
EPOCHS, SEGMENT = 10, 3072
SETTINGS = {
    "baseline": {},
    "usd": {"lambdas": (0.3, 0.3)},
    "nusd": {"lambdas": (0.5, 0.1)},
    "narrow": {"dimensions": 4},
    **{
        name: {"lambdas": (0.3, 0.3)}
        | variant_fields({"objective": name, "blocks": {"stem": 2.0, "mix": 0.0, "lstm1": 1.0}})
        for name in OBJECTIVES
    },
}
RUNS = [(model, setting) for model in ("ecapa", "depaudionet") for setting in SETTINGS]


@pytest.fixture(autouse=True)
def one_thread():
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


def recipe_for(model, setting):
    sizes = {"segment_samples": SEGMENT, "segments_per_class": 20}
    return Recipe(model, 1, EPOCHS, 1e-3, **sizes, **SETTINGS[setting])


def in_float64(recipe, kind=Trainer):
    trainer = kind(recipe, tones())
    trainer.network.double()
    trainer.labels = trainer.labels.double()
    if kind is ResidentTrainer:
        trainer.training_set[1], trainer.rate = trainer.labels, trainer.rate.double()
    return trainer


def assert_same_weights(weights, reference):
    theirs = reference.network.state_dict()
    ours = dict(zip(theirs, layer_weights(weights), strict=True))
    torch.testing.assert_close(ours, dict(theirs), rtol=0, atol=1e-6)


@pytest.mark.parametrize(("model", "setting"), [*RUNS, ("depaudionet_mel", "baseline")])
def test_twenty_steps_broken_by_a_resume_end_at_the_references_weights(model, setting, tmp_path):
    recipe, checkpoint = recipe_for(model, setting), tmp_path / "state.safetensors"
    killed = in_float64(recipe)
    reference = Reference(killed, setting if setting in OBJECTIVES else "maximise").train(EPOCHS)
    run_epoch = killed.run_epoch
    killed.run_epoch = lambda epoch: run_epoch(epoch) if epoch < 6 else 1 / 0
    with pytest.raises(ZeroDivisionError):
        killed.fit(checkpoint)

    resumed = in_float64(recipe)
    steps, step = [], resumed.optimiser.step
    resumed.optimiser.step = lambda: steps.append(step())
    resumed.fit(checkpoint)
    assert len(steps) == 10
    assert_same_weights(resumed.network.state_dict(), reference)


@pytest.mark.parametrize("model", ["ecapa", "depaudionet"])
def test_the_gpu_trainer_ends_there_too(model):
    trainer = in_float64(recipe_for(model, "nusd"), ResidentTrainer)
    reference = Reference(trainer).train(EPOCHS)
    trainer.warm_up()
    trainer.fit()
    assert_same_weights(trainer.network.state_dict(), reference)


@pytest.mark.parametrize("model", ["ecapa", "depaudionet"])
@pytest.mark.parametrize("kind", [Trainer, ResidentTrainer])
def test_a_trained_networks_float32_votes_are_the_references(model, kind):
    cohort = tones()
    trainer = kind(replace(recipe_for(model, "narrow"), epochs=4), cohort)
    trainer.fit()
    reference, held_out = Reference(trainer), cohort.members("dev", "test")
    logits = [reference.whole_recording(cohort.load(cohort.recordings[i]))[1] for i in held_out]
    votes = trainer.vote_fractions(held_out)
    ours = trainer.score(whole_spans(held_out, trainer.cutter.lengths, SEGMENT))
    np.testing.assert_allclose(ours, np.concatenate(logits), atol=1e-4)
    assert votes.tolist() == [(each > 0).mean() for each in logits]
    assert np.ptp(votes) > 0
