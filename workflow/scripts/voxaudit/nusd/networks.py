"""The networks by their names in the config, new or trained, and what their layers give."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor

from voxaudit.nusd.models.base import Network
from voxaudit.nusd.models.depaudionet import DepAudioNet, MelDepAudioNet
from voxaudit.nusd.models.ecapa import EcapaTdnn
from voxaudit.nusd.protection import PREFIX, stored_protection

NETWORKS: dict[str, Callable[[int], Network]] = {
    "depaudionet_mel": MelDepAudioNet,
    "depaudionet": DepAudioNet,
    "ecapa": EcapaTdnn,
}


def build_network(model: str, speakers: int = 0) -> Network:
    """A new network. With no speakers it has no speaker head."""
    return NETWORKS[model](speakers)


def load_encoder(model: str, path: str | Path) -> Network:
    """The network in a weights file, ready to evaluate, with its speaker head discarded."""
    return network_from(model, load_file(path))


def network_from(model: str, weights: Mapping[str, Tensor]) -> Network:
    network = build_network(model)
    others = ("speaker_head.", PREFIX)
    network.load_state_dict({k: v for k, v in weights.items() if not k.startswith(others)})
    network.protection = stored_protection(weights)
    return network.eval()


@torch.inference_mode()
def layer_vectors(network: Network, batches: Iterable[Tensor]) -> dict[str, np.ndarray]:
    """A vector for each segment from each GDV layer. Frames are averaged over time."""
    vectors: dict[str, list[Tensor]] = {layer: [] for layer in network.gdv_layers}
    for batch in batches:
        for layer, values in network.activations(batch).items():
            vectors[layer].append(values.mean(dim=2) if values.ndim == 3 else values.clone())
    vectors["embedding"] = [part[:, network.kept.bool()] for part in vectors["embedding"]]
    if network.protection:
        vectors["embedding"] = [*map(network.protection.releaser(), vectors["embedding"])]
    return {layer: torch.cat(parts).numpy() for layer, parts in vectors.items()}
