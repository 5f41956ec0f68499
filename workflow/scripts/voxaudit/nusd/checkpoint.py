"""A run's state between epochs, in one safetensors file that is replaced atomically."""

import json
import logging
import os
from dataclasses import dataclass, field
from pathlib import Path

from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor, nn

log = logging.getLogger(__name__)

# Adam's state for each of a network's weights.
Moments = dict[Tensor, dict[str, Tensor]]


@dataclass
class Progress:
    """A row of history for each finished epoch, and the weights of the best one so far."""

    history: list[dict[str, float]] = field(default_factory=list)
    selected: dict[str, Tensor] = field(default_factory=dict)


def weights_of(network: nn.Module) -> dict[str, Tensor]:
    return {name: value.detach().cpu().clone() for name, value in network.state_dict().items()}


def save_checkpoint(
    path: Path, key: str, network: nn.Module, moments: Moments, progress: Progress
) -> None:
    tensors = {f"last/{name}": value for name, value in weights_of(network).items()}
    tensors |= {f"selected/{name}": value for name, value in progress.selected.items()}
    for index, weight in enumerate(network.parameters()):
        state = moments.get(weight, {})
        tensors |= {f"optimiser/{index}/{n}": v.cpu().contiguous() for n, v in state.items()}
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(".partial")
    with partial.open("wb") as file:
        file.write(save(tensors, {"key": key, "history": json.dumps(progress.history)}))
        file.flush()
        os.fsync(file.fileno())
    partial.replace(path)


def resume(path: Path, key: str, network: nn.Module, moments: Moments) -> Progress:
    """Restore the network and its moments from any checkpoint saved under this key."""
    if not path.exists():
        return Progress()
    parts: dict[str, dict[str, Tensor]] = {"last": {}, "selected": {}, "optimiser": {}}
    try:
        with safe_open(path, "pt") as file:
            metadata = file.metadata() or {}
            if metadata.get("key") != key:
                log.info("Starting afresh: settings, data or code changed since the checkpoint.")
                return Progress()
            for name in file.keys():  # noqa: SIM118 (not a dict)
                part, _, rest = name.partition("/")
                parts[part][rest] = file.get_tensor(name).clone()
    except SafetensorError:
        log.warning("Starting afresh: the checkpoint %s is damaged.", path)
        return Progress()
    network.load_state_dict(parts["last"])
    weights = list(network.parameters())
    for name, value in parts["optimiser"].items():
        index, _, moment = name.partition("/")
        weight = weights[int(index)]
        moments.setdefault(weight, {})[moment] = value.to(weight.device)
    progress = Progress(json.loads(metadata["history"]), parts["selected"])
    log.info("Resuming after epoch %d.", len(progress.history))
    return progress
