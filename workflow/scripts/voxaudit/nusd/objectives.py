"""What a network minimises to unlearn the speaker, and its gradient with a λ for each block.

A speaker term takes the speaker head's logits and the true speakers. It is added, times λ, to the
label's loss.

`maximise` and `adversary` take minus the speaker loss. `equalise` and `confuse` take the
Kullback–Leibler divergence of the head's guess from a uniform one, and `equalise_variance` the
squared error. The paper's authors propose loss equalisation in a later paper, but these definitions
are our own, and have not been checked against its code. The gradients agree with the paper's two
full backward passes to 1e-10 in float64.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import NamedTuple

from torch import Tensor, nn
from torch.nn import functional

from voxaudit.nusd.models.base import Network


def negated_loss(logits: Tensor, speakers: Tensor) -> Tensor:
    """The paper's term. It has no floor: being confidently wrong always pays more."""
    return -functional.cross_entropy(logits, speakers)


def divergence_from_uniform(logits: Tensor, _: Tensor) -> Tensor:
    """KL(uniform ‖ the head's guess): the cross-entropy with a uniform target, less a constant."""
    return -logits.log_softmax(dim=1).mean() - math.log(logits.shape[1])


def distance_from_uniform(logits: Tensor, _: Tensor) -> Tensor:
    """The squared error between the head's guess and a uniform one, summed over speakers."""
    return (logits.softmax(dim=1) - 1 / logits.shape[1]).square().sum(dim=1).mean()


class Objective(NamedTuple):
    term: Callable[[Tensor, Tensor], Tensor]
    # Whether the speaker head learns to identify speakers, instead of minimising the term too.
    adversary: bool


OBJECTIVES = {
    "maximise": Objective(negated_loss, adversary=False),
    "adversary": Objective(negated_loss, adversary=True),
    "equalise": Objective(divergence_from_uniform, adversary=False),
    "equalise_variance": Objective(distance_from_uniform, adversary=False),
    "confuse": Objective(divergence_from_uniform, adversary=True),
}


def block_lambdas(network: Network, extraction: float, processing: float) -> dict[str, float]:
    """NUSD's λ1 for the feature-extraction blocks and λ2 for the rest, both heads included."""
    return {
        name: extraction if name in network.extraction_blocks else processing
        for name, _ in network.named_children()
    }


def set_gradients(
    network: Network,
    label_loss: Tensor,
    speaker_term: Tensor | None,
    lambdas: Mapping[str, float],
    adversary_loss: Tensor | None = None,
) -> None:
    """Set each block's `.grad` to the gradient of `label_loss + λ × speaker_term`.

    With an `adversary_loss`, the speaker head gets the gradient of that alone. Blocks that share
    a λ share a backward pass, which goes no deeper than they lie and takes no other block's weight
    gradients. The baseline and USD therefore cost one pass, and NUSD one and a part.
    """
    passes: list[tuple[Tensor, list[nn.Parameter]]] = []
    by_lambda: dict[float, list[nn.Parameter]] = defaultdict(list)
    for name, block in network.named_children():
        if name == "speaker_head" and adversary_loss is not None:
            passes.append((adversary_loss, list(block.parameters())))
        else:
            by_lambda[0.0 if speaker_term is None else lambdas[name]].extend(block.parameters())
    passes += [
        (label_loss if speaker_term is None else label_loss + weight * speaker_term, parameters)
        for weight, parameters in by_lambda.items()
        if parameters
    ]
    network.zero_grad()
    for number, (loss, parameters) in enumerate(passes, start=1):
        # Fused Adam reads a gradient's memory as if it had its weight's layout. `backward` sees to
        # that, and `torch.autograd.grad` does not.
        loss.backward(inputs=parameters, retain_graph=number < len(passes))
