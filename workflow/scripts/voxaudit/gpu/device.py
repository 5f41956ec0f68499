"""The device that a job computes on. A job that was given a GPU never falls back to the CPU."""

import logging
import os
import re
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import torch

from voxaudit.errors import InputError
from voxaudit.gpu.cards import grants_a_gpu, least_busy

log = logging.getLogger(__name__)

USE_THE_CPU = "run on the CPU with `--resources gpu=0`, or `gpu: 0` in the cluster's profile"
OLDER_TORCH = "switch to torch for CUDA 12 with `make cuda12` (see docs/gpu.md)"
# Only torch's own allocator raises OutOfMemoryError. The driver, cuBLAS and cuDNN allocate too.
OUT_OF_MEMORY = "CUDA (error: )?out of memory|_ALLOC(ATION)?_FAILED"


@contextmanager
def job_device(resources: Mapping[str, Any]) -> Iterator[str]:
    """`cpu`, or a card that torch can use and that is as free as any."""
    if not grants_a_gpu(resources):
        yield "cpu"
        return
    os.environ["CUBLAS_WORKSPACE_CONFIG"] = ":4096:8"  # cuBLAS's condition for repeatable bits
    require_driver()
    cards = [torch.cuda.get_device_properties(i) for i in range(torch.cuda.device_count())]
    with least_busy([str(card.uuid) for card in cards]) as index, computing_repeatably():
        device = use_card(index)
        log.info("device: %s, %s, torch %s", device, cards[index].name, torch.__version__)
        try:
            yield device
        except RuntimeError as error:
            if not re.search(OUT_OF_MEMORY, str(error)):
                raise
            raise InputError(
                f"the GPU ({cards[index].name}) ran out of memory; give it fewer jobs, or "
                f"{USE_THE_CPU}."
            ) from error


@contextmanager
def computing_repeatably() -> Iterator[None]:
    """Make a card give the same bits each time, in full fp32."""
    # Of the operations that then raise, we use none: NLLLoss does so only on images.
    torch.use_deterministic_algorithms(True)
    # By default cuDNN keeps only ten bits of a convolution's inputs, and would not match the CPU.
    with torch.backends.cudnn.flags(
        enabled=True, benchmark=False, deterministic=True, allow_tf32=False
    ):
        yield


def require_driver() -> None:
    if not torch.backends.cuda.is_built():
        raise _unusable(f"torch {torch.__version__} is built without CUDA", "run `make install`")
    try:
        with warnings.catch_warnings(action="ignore"):  # torch's pages on what we say in a sentence
            torch.cuda.init()
    except RuntimeError as error:
        if re.search("too old|insufficient", str(error)):
            cause = f"its driver is too old for torch's CUDA {torch.version.cuda}"
            raise _unusable(cause, f"update the driver, or {OLDER_TORCH}") from error
        remedy = "check that `nvidia-smi` works where the job runs"
        raise _unusable(f"torch cannot reach it ({_first_sentence(error)})", remedy) from error


def use_card(index: int) -> str:
    """Make a card the current one, once a computation has run on it."""
    card, device = torch.cuda.get_device_properties(index), f"cuda:{index}"
    built = [int(re.sub(r"\D", "", name)) for name in torch.cuda.get_arch_list()]
    if built and 10 * card.major + card.minor < min(built):
        cause = f"the {card.name} is too old for torch {torch.__version__}"
        raise _unusable(cause, OLDER_TORCH if card.major >= 5 else "use a newer card")
    try:
        torch.cuda.set_device(index)
        torch.ones(8, device=device).sum().item()
    except RuntimeError as error:
        cause = f"torch {torch.__version__} fails on the {card.name} ({_first_sentence(error)})"
        raise _unusable(cause, "use a free card that this torch is built for") from error
    return device


def require_agreement(device: str, errors: Mapping[str, tuple[float, float]]) -> None:
    """`errors` gives each compared quantity's relative difference from the CPU's, and its limit."""
    for name, (error, limit) in errors.items():
        log.info("%s on %s: within %.1e of the CPU's, limit %g", name, device, error, limit)
        if not error <= limit:
            raise InputError(
                f"{device} and the CPU disagree on {name} in a trial batch (by {error:.2g}, where "
                f"{limit:g} is allowed), so its results cannot be trusted; try another card or "
                f"driver, or {USE_THE_CPU}."
            )


def _unusable(cause: str, remedy: str) -> InputError:
    return InputError(f"this job was given a GPU, but {cause}; {remedy}, or {USE_THE_CPU}.")


def _first_sentence(error: Exception) -> str:
    return re.split(r"\.\s|\n", str(error).strip())[0].rstrip(".")
