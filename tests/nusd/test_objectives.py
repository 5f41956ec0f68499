"""The objectives beyond the paper's, and a λ for each block."""

import pytest
import torch
from torch.nn import functional

from nusd.cohorts import tones
from nusd.reference import speaker_term
from voxaudit.nusd.catalogue import MODELS, OBJECTIVE_NAMES
from voxaudit.nusd.checkpoint import weights_of
from voxaudit.nusd.networks import NETWORKS, build_network, layer_vectors
from voxaudit.nusd.objectives import OBJECTIVES
from voxaudit.nusd.sweep import variant_fields
from voxaudit.nusd.training import Recipe, Trainer


def trainer(model="ecapa", weight=0.3, epochs=1, **variant):
    fields = variant_fields({"objective": "adversary", "blocks": {}} | variant)
    recipe = Recipe(model, 1, epochs, 5e-3, (weight, weight), 4096, **fields)
    return Trainer(recipe, tones())


def test_every_name_that_a_config_may_give_has_its_code():
    assert (list(MODELS), list(OBJECTIVE_NAMES)) == (list(NETWORKS), list(OBJECTIVES))


@pytest.mark.parametrize("objective", OBJECTIVES)
def test_each_blocks_gradient_equals_separate_backward_passes(objective):
    blocks = {"stem": 2.0, "mix": 0.0}
    run = trainer(objective=objective, blocks=blocks)
    network = run.network.double()
    batch = run.cutter.cut(run.spans).double(), run.labels.double(), run.speakers
    logits, speaker_logits = network(batch[0])
    names, parameters = zip(*network.named_parameters(), strict=True)
    of_label, of_term, of_speaker = (
        torch.autograd.grad(loss, parameters, retain_graph=True, materialize_grads=True)
        for loss in (
            functional.binary_cross_entropy_with_logits(logits, batch[1]),
            speaker_term(objective, speaker_logits, batch[2]),
            functional.cross_entropy(speaker_logits, batch[2]),
        )
    )
    run.update(*batch)
    for i, block in enumerate(name.partition(".")[0] for name in names):
        expected = of_label[i] + blocks.get(block, 0.3) * of_term[i]
        if block == "speaker_head" and objective in ("adversary", "confuse"):
            expected = of_speaker[i]
        torch.testing.assert_close(parameters[i].grad, expected, rtol=0, atol=1e-9)


def test_a_true_adversarys_head_learns_the_speakers_and_the_papers_does_not():
    def speaker_losses(objective):
        history = trainer(weight=1e-3, epochs=6, objective=objective).fit().history
        return history[0]["speaker_loss"], history[-1]["speaker_loss"]

    (start, learned), (_, unlearned) = speaker_losses("adversary"), speaker_losses("maximise")
    assert learned < start < unlearned


@pytest.mark.parametrize("model", ["ecapa", "depaudionet"])
def test_every_block_with_weights_can_have_its_own_lambda(model):
    network = build_network(model)
    blocks = [name for name, block in network.named_children() if list(block.parameters())]
    assert blocks == [*MODELS[model].blocks, "label_head"]


def test_a_narrow_embedding_is_all_that_the_label_and_the_attackers_get():
    run = trainer(dimensions=3)
    run.fit()
    segments = run.cutter.cut(run.spans)
    vectors = torch.from_numpy(layer_vectors(run.network, [segments])["embedding"])
    assert vectors.shape[1] == weights_of(run.network)["kept"].sum() == 3
    from_vectors = run.network.label_head(functional.pad(vectors, (0, 125)))[:, 0]
    torch.testing.assert_close(from_vectors, run.network(segments)[0])
