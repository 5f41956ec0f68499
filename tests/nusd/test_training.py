from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch
from safetensors.torch import save_file

from nusd.cohorts import tones
from voxaudit.errors import InputError
from voxaudit.nusd.checkpoint import weights_of
from voxaudit.nusd.networks import layer_vectors, load_encoder
from voxaudit.nusd.resident import ResidentTrainer
from voxaudit.nusd.training import Recipe, Trainer

RECIPE = Recipe("depaudionet", 1, 4, 1e-3, lambdas=(2e-3, 4e-4), segment_samples=4096)


def same_weights(first, second):
    return first.keys() == second.keys() and all(torch.equal(first[k], second[k]) for k in first)


def killed_in_epoch_3(recipe, cohort, checkpoint, code=""):
    trainer = Trainer(recipe, cohort)
    run_epoch = trainer.run_epoch

    def dying(epoch):
        row = run_epoch(epoch)
        if epoch == 3:
            raise KeyboardInterrupt
        return row

    trainer.run_epoch = dying
    with pytest.raises(KeyboardInterrupt):
        trainer.fit(checkpoint, code)


def epochs_trained(trainer, checkpoint, code=""):
    epochs, run_epoch = [], trainer.run_epoch
    trainer.run_epoch = lambda epoch: epochs.append(epoch) or run_epoch(epoch)
    return epochs, trainer.fit(checkpoint, code)


@pytest.mark.parametrize("model", ["ecapa", "depaudionet", "depaudionet_mel"])
def test_each_network_learns_and_its_saved_weights_give_the_same_embeddings(model, tmp_path):
    cohort = tones()
    trainer = Trainer(replace(RECIPE, model=model, epochs=12, learning_rate=5e-3), cohort)
    trainer.fit()
    test = cohort.members("test")
    assert ((trainer.vote_fractions(test) > 0.5) == cohort.labels[test]).all()

    save_file(weights_of(trainer.network), tmp_path / "weights.safetensors")
    loaded = load_encoder(model, tmp_path / "weights.safetensors")
    batch = [trainer.cutter.cut(trainer.spans)]
    np.testing.assert_array_equal(
        layer_vectors(loaded, batch)["embedding"],
        layer_vectors(trainer.network, batch)["embedding"],
    )


def test_the_optimiser_takes_the_very_steps_of_torchs_own():
    ours, theirs = Trainer(RECIPE, tones()), Trainer(RECIPE, tones())
    theirs.optimiser = torch.optim.Adam(theirs.network.parameters(), 1e-3, fused=True)
    for trainer in (ours, theirs):
        for epoch in (1, 2):  # the rate decays after these
            trainer.train_epoch(epoch)
    assert same_weights(weights_of(ours.network), weights_of(theirs.network))


def test_the_seed_decides_the_result():
    def trained(seed):
        trainer = Trainer(replace(RECIPE, seed=seed, epochs=1), tones())
        trainer.fit()
        return weights_of(trainer.network)

    assert same_weights(trained(1), trained(1))
    assert not same_weights(trained(1), trained(2))


def test_methods_of_one_seed_start_from_the_same_weights_and_segments():
    baseline, nusd = (Trainer(replace(RECIPE, lambdas=pair), tones()) for pair in (None, (1, 2)))
    shared = {k: v for k, v in weights_of(nusd.network).items() if "speaker_head" not in k}
    assert same_weights(weights_of(baseline.network), shared)
    assert (baseline.spans == nusd.spans).all()
    assert set(baseline.spans[:, 0]) <= set(tones().members("train"))


def test_the_speaker_loss_is_maximised_and_the_rate_decays():
    history = pd.DataFrame(
        Trainer(replace(RECIPE, epochs=5, lambdas=(1, 1)), tones()).fit().history
    )
    assert history["speaker_loss"].is_monotonic_increasing
    assert history["learning_rate"].tolist() == pytest.approx([1e-3, 1e-3, 9e-4, 9e-4, 8.1e-4])


def test_the_selected_weights_are_the_best_epochs():
    trainer = Trainer(RECIPE, tones())
    run_epoch = trainer.run_epoch
    trainer.run_epoch = lambda epoch: run_epoch(epoch) | {"selection_score": float(epoch in (2, 3))}
    shorter = Trainer(replace(RECIPE, epochs=2), tones())
    shorter.fit()
    assert same_weights(trainer.fit().selected, weights_of(shorter.network))


@pytest.mark.parametrize("model", ["ecapa", "depaudionet"])
def test_a_killed_run_resumes_and_ends_as_an_unbroken_one(model, tmp_path):
    recipe, checkpoint = (
        replace(RECIPE, model=model),
        tmp_path / "state.safetensors",
    )
    unbroken = Trainer(recipe, tones())
    expected = unbroken.fit()

    killed_in_epoch_3(recipe, tones(), checkpoint)
    resumed = Trainer(recipe, tones())
    epochs, progress = epochs_trained(resumed, checkpoint)
    assert epochs == [3, 4]
    assert progress.history == expected.history
    assert same_weights(progress.selected, expected.selected)
    assert same_weights(weights_of(resumed.network), weights_of(unbroken.network))


@pytest.mark.parametrize("change", ["setting", "label", "audio", "code", "damage"])
def test_a_stale_checkpoint_is_never_resumed(change, tmp_path):
    recipe, cohort, code, checkpoint = RECIPE, tones(), "v1", tmp_path / "state.safetensors"
    killed_in_epoch_3(recipe, cohort, checkpoint, code)
    if change == "setting":
        recipe = replace(recipe, lambdas=(2e-3, 5e-4))
    elif change == "label":
        cohort.labels[9] = 0
    elif change == "audio":  # the same length, mean and deviation
        cohort.load("r2")[:] = cohort.load("r2")[::-1].copy()
    elif change == "code":
        code = "v2"
    else:
        checkpoint.write_bytes(checkpoint.read_bytes()[:5000])
    assert epochs_trained(Trainer(recipe, cohort), checkpoint, code)[0] == [1, 2, 3, 4]


def test_a_diverged_run_stops_and_leaves_no_checkpoint(tmp_path):
    trainer = Trainer(replace(RECIPE, model="ecapa", learning_rate=1e30), tones())
    with pytest.raises(InputError, match=r"EcapaTdnn with seed 1 diverged.*nusd\.learning_rates"):
        trainer.fit(tmp_path / "state.safetensors")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("model", ["ecapa", "depaudionet"])
def test_the_gpu_trainers_warm_ups_leave_no_trace_on_a_cpu(model):
    recipe = replace(RECIPE, model=model)
    plain, resident = Trainer(recipe, tones()), ResidentTrainer(recipe, tones())
    for epoch in (1, 2):
        resident.warm_up()
        assert resident.run_epoch(epoch) == pytest.approx(plain.run_epoch(epoch), rel=1e-3)
