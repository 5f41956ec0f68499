"""wav2vec2 on short audio: the workflow's extractor against plain transformers.

Exits with 1 if a target is missed or the answers disagree. Threads follow OMP_NUM_THREADS.
"""

import sys
from functools import partial

import numpy as np
import torch

from encoder_baseline import MODEL, TOLERANCE, extract_all, plain_extractor, worst_error
from speech import clips, corpus_argument
from timing import machine, race, report
from voxaudit.features import wav2vec2
from voxaudit.features.checkpoint import load_checkpoint
from voxaudit.features.extractor import SAMPLE_RATE

# Each work's lengths in seconds, and its target.
WORKS = {
    "12 pieces of 1 s": ([1.0] * 12, 1.4),
    "8 clips of 1 to 5 s": ([3.1, 1.0, 4.4, 2.2, 5.0, 1.6, 3.8, 2.7], 1.4),
    "one clip of 1 s": ([1.0], 1.0),
    "one clip of 5 s": ([5.0], 1.0),
}
ROUNDS = 5


def encoder_rows(speech: np.ndarray) -> list[bool]:
    checkpoint = load_checkpoint(MODEL)
    plain, tuned, rows = plain_extractor(*checkpoint), wav2vec2.extractor(*checkpoint), []
    plain(speech[:SAMPLE_RATE]), tuned(speech[:SAMPLE_RATE])
    for work, (seconds, target) in WORKS.items():
        parts = np.split(speech, (np.cumsum(seconds) * SAMPLE_RATE).astype(int))[:-1]
        rivals = {"plain": partial(extract_all, plain, parts)}
        timed = race(rivals | {"tuned": partial(lambda p: [*tuned.each(p)], parts)}, ROUNDS)
        error = worst_error(timed["tuned"].answer, timed["plain"].answer)
        agrees, agreement = error <= TOLERANCE["fp32"], f"error {error:.1e}"
        rows.append(
            report(
                f"wav2vec2, {work}",
                timed["plain"],
                timed["tuned"],
                target=target,
                agrees=agrees,
                agreement=agreement,
            )
        )
    return rows


def main() -> bool:
    speech = next(clips(corpus_argument(__doc__), 56))
    print(f"{torch.get_num_threads()} threads; {machine()}")
    return all(encoder_rows(speech))


if __name__ == "__main__":
    sys.exit(not main())
