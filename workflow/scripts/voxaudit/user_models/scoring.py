"""Scoring a shard with a supplied model. It needs only numpy, since it may run in the model's own
environment."""

import csv
import math
import random
import re
import sys
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from voxaudit.errors import InputError
from voxaudit.progress import log
from voxaudit.user_models.script import failure

Model = Callable[[np.ndarray], Any]
Row = Mapping[str, str]
# A GPU's rounding differs from call to call. Shares of the scores' spread, and of a score.
ROUNDING_OF_SPREAD, ROUNDING_OF_SCORE = 1e-2, 1e-5
# In a module's printed form, the parts that act otherwise in training.
ACTS_IN_TRAINING = re.compile(r"Dropout|DropPath|BatchNorm|dropout=")


def score_shard(name: str, model: Model, store: str, out: str) -> None:
    """Write `recording` and `score` for each recording of an audio store."""
    with Path(store).with_suffix(".tsv").open(encoding="utf-8", newline="") as index:
        rows = [row for row in csv.DictReader(index, delimiter="\t") if not row["fault"]]
    in_training: dict[str, bool] = {}

    def score(row: Row, draw: int = 0) -> float:
        start, count = (int(float(row[key])) for key in ("start", "samples"))
        samples = np.fromfile(store, "<f4", count, offset=4 * start)
        # By the ID, so that neither the shard nor a perturbation changes what is drawn.
        seed_generators(zlib.crc32(row["recording"].encode(), draw))
        with evaluation_mode() as switched:
            found = _score(name, model, samples, row["recording"])
        in_training.update(switched)
        return found

    scores = {}
    for done, row in enumerate(rows, start=1):
        scores[row["recording"]] = score(row)
        log.info("%s: %d of %d", name, done, len(rows))
    if rows:
        # A network in training that is used through a method of its own escapes the switch.
        _require_repeatable(name, score, rows, scores, seed_may_matter=not in_training)
    if parts := [part for part, matters in in_training.items() if matters]:
        log.warning(
            "The model %s left its %s in training mode, and is scored in evaluation mode. "
            "Call `.eval()` on it wherever else you use it.",
            name,
            parts[0],
        )
    with Path(out).open("w", encoding="utf-8", newline="") as table:
        writer = csv.writer(table, delimiter="\t", lineterminator="\n")
        writer.writerows([("recording", "score"), *scores.items()])


def _require_repeatable(
    name: str,
    score: Callable[[Row, int], float],
    rows: Sequence[Row],
    scores: Mapping[str, float],
    *,
    seed_may_matter: bool,
) -> None:
    """The first recording shows what the later ones left in the model. The shortest costs least."""
    leeway = ROUNDING_OF_SPREAD * float(np.std(list(scores.values())))

    def differs(row: Row, draw: int) -> str | None:
        first, again = scores[row["recording"]], score(row, draw)
        same = math.isclose(first, again, rel_tol=ROUNDING_OF_SCORE, abs_tol=leeway)
        return None if same else f"recording {row['recording']} {first:.6g}, and then {again:.6g}"

    shortest = min(rows, key=lambda row: float(row["samples"]))
    change, by_seed = differs(rows[0], 0) or differs(shortest, 0), differs(shortest, 1)
    if change or (by_seed and not seed_may_matter):
        raise InputError(
            f"the model {name} gives {change or by_seed}, so no result could be repeated; call "
            "`.eval()` on each of its torch modules, make any random generator inside the function "
            "from a fixed seed, and keep nothing from one call to the next."
        )
    if by_seed:
        log.warning(
            "The model %s draws random numbers: with two seeds it gives %s. Each recording is "
            "scored with a seed of its own, which is the same in every run.",
            name,
            by_seed,
        )


def _score(name: str, model: Model, samples: np.ndarray, recording: str) -> float:
    place = f"the model {name} fails on recording {recording}"
    try:
        result = model(samples)
    except (Exception, SystemExit) as error:
        raise failure(place, error) from error
    try:
        score = float(result.item() if hasattr(result, "item") else result)
    except (TypeError, ValueError, RuntimeError):
        score = None
    if score is None or isinstance(result, str) or not math.isfinite(score):
        raise InputError(
            f"{place}: it returned {' '.join(repr(result).split())[:60]}, and must return one "
            "finite number; mend it, or leave the recording out."
        )
    return score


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
