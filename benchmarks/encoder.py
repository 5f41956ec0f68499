"""wav2vec2 on the CPU, all layers: the workflow's extractor against plain transformers.

Exits with 1 if a target is missed or the answers disagree. Threads follow OMP_NUM_THREADS.
"""

import sys
from functools import partial

import torch

from encoder_baseline import (
    MODEL,
    TOLERANCE,
    extract_all,
    plain_extractor,
    worst_error,
)
from speech import clips, corpus_argument
from timing import machine, race, report
from voxaudit.features import wav2vec2, wav2vec2_layers
from voxaudit.features.checkpoint import load_checkpoint
from voxaudit.features.extractor import SAMPLE_RATE

SECONDS = 55
TARGETS = {"fp32": 1.6, "bf16": 2.7}


def main() -> bool:
    speech = next(clips(corpus_argument(__doc__), SECONDS))
    print(f"{torch.get_num_threads()} threads; {machine()}")

    checkpoint = load_checkpoint(MODEL)
    tuned = {"fp32": wav2vec2.extractor(*checkpoint)}
    if wav2vec2_layers.has_bf16(torch.device("cpu")):
        tuned["bf16"] = wav2vec2.extractor(*checkpoint, "bf16")
    else:
        print("bf16: unmeasured, since this CPU lacks it")
    extractors = {"plain": plain_extractor(*checkpoint)} | tuned
    for extract in extractors.values():
        extract(speech[:SAMPLE_RATE])

    passed = True
    timed = race({name: partial(extract_all, run, [speech]) for name, run in extractors.items()}, 7)
    for precision in tuned:
        error = worst_error(timed[precision].answer, timed["plain"].answer)
        passed &= report(
            f"wav2vec2, {SECONDS} s, {precision}",
            timed["plain"],
            timed[precision],
            target=TARGETS[precision],
            agrees=error <= TOLERANCE[precision],
            agreement=f"worst layer's error {error:.1e}, limit {TOLERANCE[precision]:g}",
        )
    return passed


if __name__ == "__main__":
    sys.exit(not main())
