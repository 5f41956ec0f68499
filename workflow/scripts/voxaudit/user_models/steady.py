"""Making a supplied model give a recording the same score each time."""

import random
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

# In a module's printed form, the parts that act otherwise in training.
ACTS_IN_TRAINING = re.compile(r"Dropout|DropPath|BatchNorm|dropout=")


def seed_generators(seed: int) -> None:
    """The global ones, which are what a model draws from unless it makes its own."""
    random.seed(seed)
    np.random.seed(seed)
    if torch := sys.modules.get("torch"):
        torch.manual_seed(seed)


@contextmanager
def evaluation_mode() -> Iterator[dict[str, bool]]:
    """Switch each torch module out of training as it is called.

    It yields their classes, each with whether the mode is seen to matter. Scoring twice would not
    do: in training, batch normalisation is wrong in the same way each time.
    """
    switched: dict[str, bool] = {}

    def switch(module: Any, _: Any) -> None:
        if getattr(module, "training", False):  # a frozen TorchScript module has no mode
            for part in module.modules():
                part.training = False  # an exported program refuses `eval()`
            switched[type(module).__name__] = bool(ACTS_IN_TRAINING.search(repr(module)))

    if torch := sys.modules.get("torch"):
        with torch.nn.modules.module.register_module_forward_pre_hook(switch):
            yield switched
    else:
        yield switched
