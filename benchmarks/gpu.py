"""Every GPU path against the CPU, and then the two that are tuned against the plain way.

It needs only torch, transformers and numpy, downloads nothing, and stops timing in good time to
end within eight minutes:

    PYTHONPATH=workflow/scripts python benchmarks/gpu.py

The weights are random, so the agreement shows that the arithmetic is right, and not how much a
trained model would magnify its rounding.
"""

import argparse
import sys
import time
import traceback
from functools import partial

import torch
from transformers import Wav2Vec2Config, Wav2Vec2FeatureExtractor, Wav2Vec2Model
from transformers.utils import logging

from encoder_baseline import TOLERANCE, extract_all, plain_extractor, synthetic_voice, worst_error
from gpu_paths import paths
from timing import race, report
from training_baseline import (
    PlainRun,
    dev_segments,
    gradient_error,
    logits_error,
    noise_cohort,
    papers_recipe,
)
from voxaudit.errors import InputError
from voxaudit.features import kernels, wav2vec2
from voxaudit.gpu.cards import count_cards
from voxaudit.gpu.device import job_device
from voxaudit.nusd.resident import ResidentTrainer

ENCODING_TARGET, TRAINING_TARGET = 3.0, 10.0
TRAINING_TOLERANCE = 1e-2  # in fp32, each side's gradient is some 1e-3 from the exact one
# Seconds after the start, past which a race begins no further round.
ENCODING_UNTIL, TRAINING_UNTIL = 200, 380
START = time.perf_counter()


def agreement(device: str) -> bool:
    """One failure does not hide the others."""
    failed = []
    for name, run in paths(device):
        try:
            errors = run()
        except Exception:
            traceback.print_exc()
            errors = {"the run": (float("nan"), 0)}
        agrees = all(error <= limit for error, limit in errors.values())
        found = "; ".join(f"{what} {e:.1e}, limit {limit:g}" for what, (e, limit) in errors.items())
        print(f"{name}: {found} {'agrees' if agrees else 'FAILED'}", flush=True)
        failed += [] if agrees else [name]
    print(f"{len(failed)} paths failed, after {time.perf_counter() - START:.0f} s")
    return not failed


def encoding(device: torch.device, rounds: int) -> bool:
    if not kernels.has_bf16(device):
        print("wav2vec2 in bf16: unmeasured, since the device lacks it")
        return True
    torch.manual_seed(0)
    # The default configuration is wav2vec2-base's.
    checkpoint = Wav2Vec2Model(Wav2Vec2Config()).eval().to(device), Wav2Vec2FeatureExtractor()
    recordings = [synthetic_voice(55 + 0.1 * index) for index in range(8)]
    # An extractor returns host arrays, so its time includes waiting for the device.
    rivals = {
        "plain": partial(extract_all, plain_extractor(*checkpoint), recordings),
        "bf16": partial(extract_all, wav2vec2.extractor(*checkpoint, "bf16"), recordings),
    }
    race(rivals, rounds=1)
    timed = race(rivals, rounds, until=START + ENCODING_UNTIL)
    error = worst_error(timed["bf16"].answer, timed["plain"].answer)
    return report(
        f"wav2vec2, {device}, bf16",
        timed["plain"],
        timed["bf16"],
        target=ENCODING_TARGET,
        agrees=error <= TOLERANCE["bf16"],
        agreement=f"worst layer's error {error:.1e}, limit {TOLERANCE['bf16']:g}",
    )


def training(device: torch.device, rounds: int, seeds: int) -> bool:
    cohort = noise_cohort()
    ours = [ResidentTrainer(papers_recipe(seed), cohort, str(device)) for seed in range(seeds)]
    dev = dev_segments(ours[0])
    plain = [PlainRun(trainer, dev) for trainer in ours]
    # An epoch ends by bringing its scores to the host, which waits for the device.
    rivals = {
        "plain": lambda: [run.run_epoch(1) for run in plain],
        "ours": lambda: [run.run_epoch(1) for run in ours],
    }
    # A whole plain epoch for each seed would use up the time, and one warms every kernel.
    plain[0].run_epoch(1)
    for run in ours:
        run.run_epoch(1)
    timed = race(rivals, rounds, until=START + TRAINING_UNTIL)
    error = max(logits_error(ours[0], plain[0]), gradient_error(ours[0], plain[0]))
    return report(
        f"an epoch of {seeds} ECAPA NUSD seeds, {device}, gpu_graphs",
        timed["plain"],
        timed["ours"],
        target=TRAINING_TARGET,
        agrees=error <= TRAINING_TOLERANCE,
        agreement=f"error of logits and gradient {error:.1e}, limit {TRAINING_TOLERANCE:g}",
    )


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", choices=["cuda", "cpu"], default="cuda", help="cpu tries it")
    parser.add_argument("--rounds", type=int, default=5, help="0 leaves out the timing")
    parser.add_argument("--seeds", type=int, default=5)
    arguments = parser.parse_args()
    if arguments.device == "cuda" and not count_cards() and not torch.cuda.is_available():
        print("The GPU paths: unmeasured, since there is no GPU")
        return True
    logging.disable_progress_bar()
    with job_device({"gpu": arguments.device == "cuda"}) as name:
        device, rounds = torch.device(name), arguments.rounds
        card = torch.cuda.get_device_name(device) if device.type == "cuda" else "CPU"
        print(f"SYNTHETIC audio and random weights; {card}; torch {torch.__version__}")
        met = [agreement(name)]
        if rounds:
            met += [encoding(device, rounds), training(device, rounds, arguments.seeds)]
    print(f"{time.perf_counter() - START:.0f} s in all")
    return all(met)


if __name__ == "__main__":
    try:
        sys.exit(not main())
    except InputError as error:
        sys.exit(f"voxaudit: {error}")
