"""The peak memory of a process that loads wav2vec2 and encodes one long synthetic recording."""

import argparse
import resource
import sys

import numpy as np

from encoder_baseline import MODEL, synthetic_voice
from timing import gigabytes, report_limit
from voxaudit.features import wav2vec2
from voxaudit.features.fetch import fetch_model

LIMIT_GIGABYTES = 3


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=int, default=60)
    parser.add_argument("--model", default=MODEL)
    parser.add_argument("--precision", choices=wav2vec2.PRECISIONS, default="fp32")
    arguments = parser.parse_args()

    extract = wav2vec2.load(fetch_model(arguments.model)["folder"], arguments.precision)
    extract(np.tile(synthetic_voice(60), arguments.minutes))
    work = f"wav2vec2, {arguments.minutes} minutes of SYNTHETIC audio, {arguments.precision}"
    peak = gigabytes(resource.getrusage(resource.RUSAGE_SELF))
    return report_limit(work, peak, LIMIT_GIGABYTES, " GB")


if __name__ == "__main__":
    sys.exit(not main())
