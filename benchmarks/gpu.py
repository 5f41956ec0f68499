"""Every GPU path against the CPU, and then their times beside the CPU's and the plain way's.

It needs only torch, transformers and numpy, downloads nothing, and times fewer rounds on a slow
machine:

    PYTHONPATH=workflow/scripts python benchmarks/gpu.py

The weights are random, so the agreement shows that the arithmetic is right, and not how much a
trained model would magnify its rounding.
"""

import argparse
import copy
import os
import sys
import time
import traceback
from dataclasses import replace
from functools import partial

import torch
from transformers import Wav2Vec2Config, Wav2Vec2FeatureExtractor, Wav2Vec2Model
from transformers.utils import logging

from encoder_baseline import TOLERANCE, extract_all, plain_extractor, synthetic_voice, worst_error
from gpu_paths import Errors, networks, paths
from timing import race, report
from training_baseline import (
    PlainRun,
    batches_of,
    dev_segments,
    gradient_error,
    logits_error,
    noise_cohort,
    papers_recipe,
)
from voxaudit.errors import InputError
from voxaudit.features import wav2vec2, wav2vec2_layers
from voxaudit.features.extractor import Extractor
from voxaudit.gpu.cards import count_cards
from voxaudit.gpu.device import job_device
from voxaudit.nusd.catalogue import Entry
from voxaudit.nusd.resident import ResidentTrainer
from voxaudit.nusd.training import Trainer
from voxaudit.nusd.trial import training_errors

ENCODING_TARGET, TRAINING_TARGET = 3.0, 10.0
TRAINING_TOLERANCE = 1e-2  # in fp32, each side's gradient is some 1e-3 from the exact one
ENCODING_THREADS = 8  # the rule's
RACE_SECONDS = 60  # a race begins no further round that would end later
START = time.perf_counter()


def judged(errors: Errors) -> tuple[bool, str]:
    found = "; ".join(f"{what} {e:.1e}, limit {limit:g}" for what, (e, limit) in errors.items())
    return all(error <= limit for error, limit in errors.values()), found


def agreement(device: str, full_size: bool) -> bool:
    """One failure does not hide the others."""
    failed = []
    for name, run in paths(device, full_size):
        try:
            errors = run()
        except Exception:
            traceback.print_exc()
            errors = {"the run": (float("nan"), 0)}
        agrees, found = judged(errors)
        print(f"{name}: {found} {'agrees' if agrees else 'FAILED'}", flush=True)
        failed += [] if agrees else [name]
    print(f"{len(failed)} paths failed, after {time.perf_counter() - START:.0f} s")
    return not failed


def encoding(device: torch.device, rounds: int) -> bool:
    torch.manual_seed(0)
    torch.set_num_threads(min(ENCODING_THREADS, os.cpu_count() or 1))
    # The default configuration is wav2vec2-base's.
    on_cpu, preprocessor = Wav2Vec2Model(Wav2Vec2Config()).eval(), Wav2Vec2FeatureExtractor()
    network = copy.deepcopy(on_cpu).to(device)
    extractors: dict[str, Extractor] = {
        "cpu": wav2vec2.extractor(on_cpu, preprocessor),
        "plain": plain_extractor(network, preprocessor),
        "fp32": wav2vec2.extractor(network, preprocessor),
        "bf16": wav2vec2.extractor(network, preprocessor, "bf16"),
    }
    recordings = [synthetic_voice(55 + 0.1 * index) for index in range(8)]
    # An extractor returns host arrays, so its time includes waiting for the device.
    rivals = {name: partial(extract_all, each, recordings) for name, each in extractors.items()}
    race(rivals, rounds=1)
    timed = race(rivals, rounds, until=time.perf_counter() + RACE_SECONDS)

    def row(baseline: str, precision: str, target: float | None) -> bool:
        error = worst_error(timed[precision].answer, timed[baseline].answer)
        return report(
            f"wav2vec2 on 8 recordings of 55 s, {baseline} -> {device} in {precision}",
            timed[baseline],
            timed[precision],
            target=target,
            agrees=error <= TOLERANCE[precision],
            agreement=f"worst layer's error {error:.1e}, limit {TOLERANCE[precision]:g}",
        )

    met = row("cpu", "fp32", None)
    if not wav2vec2_layers.has_bf16(device):
        print("wav2vec2 in bf16: unmeasured, since the device lacks it")
        return met
    return row("plain", "bf16", ENCODING_TARGET) and met


def epoch(model: str, entry: Entry, device: torch.device, rounds: int) -> bool:
    """One job's epoch at the paper's size, on each device as the workflow runs it."""
    recipe, cohort = replace(papers_recipe(0), model=model), noise_cohort()
    recipe = replace(recipe, lambdas=None) if entry.baseline_only else recipe
    kinds = {"by default": Trainer, "with gpu_graphs": ResidentTrainer}
    trainers = {name: kind(recipe, cohort, str(device)) for name, kind in kinds.items()}
    trainers["cpu"] = Trainer(recipe, cohort)
    rivals = {name: partial(trainer.run_epoch, 1) for name, trainer in trainers.items()}
    race({name: rivals[name] for name in kinds}, rounds=1)
    trainers["cpu"].step(batches_of(trainers["cpu"], 1)[0])
    timed = race(rivals, rounds, until=time.perf_counter() + RACE_SECONDS)
    met = True
    for name, kind in kinds.items():
        agrees, found = judged(training_errors(kind, recipe, str(device)))
        work = f"an epoch of {model}, cpu -> {device} {name}"
        met &= report(work, timed["cpu"], timed[name], target=None, agrees=agrees, agreement=found)
    return met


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
    timed = race(rivals, rounds, until=time.perf_counter() + RACE_SECONDS)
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
    parser.add_argument("--full-size", action="store_true", help="check networks of real size")
    arguments = parser.parse_args()
    if arguments.device == "cuda" and not count_cards() and not torch.cuda.is_available():
        print("The GPU paths: unmeasured, since there is no GPU")
        return True
    logging.disable_progress_bar()
    with job_device({"gpu": arguments.device == "cuda"}) as name:
        device, rounds = torch.device(name), arguments.rounds
        card = torch.cuda.get_device_name(device) if device.type == "cuda" else "CPU"
        print(f"SYNTHETIC audio and random weights; {card}; torch {torch.__version__}")
        met = [agreement(name, arguments.full_size)]
        if rounds:
            met += [encoding(device, rounds)]
            torch.set_num_threads(1)  # as the rule for training has
            met += [epoch(model, entry, device, rounds) for model, entry in networks()]
            met += [training(device, rounds, arguments.seeds)]
    print(f"{time.perf_counter() - START:.0f} s in all")
    return all(met)


if __name__ == "__main__":
    try:
        sys.exit(not main())
    except InputError as error:
        sys.exit(f"voxaudit: {error}")
