"""The gradient of the label loss plus a speaker term, with a λ for each block of a network."""

from collections import defaultdict
from collections.abc import Mapping

from torch import Tensor, nn

from voxaudit.nusd.models.base import Network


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
