"""Do the clinical measures equal those of the Praat program? It must be on the path.

python benchmarks/clinical_praat.py MANIFEST [--recordings 60]

Praat gets each recording as voxaudit decodes it, and runs clinical.praat on it.
"""

import argparse
import io
import subprocess
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import soundfile

from voxaudit.audio.kept import kept_audio
from voxaudit.audio.source import SAMPLE_RATE, Source
from voxaudit.features.clinical import measure

SCRIPT = Path(__file__).with_name("clinical.praat")


def by_praat(audio: Mapping[str, np.ndarray], rate: int = SAMPLE_RATE) -> pd.DataFrame:
    with TemporaryDirectory() as folder:
        for name, samples in audio.items():
            soundfile.write(Path(folder, f"{name}.wav"), samples, rate, "FLOAT")
        command = ["praat", "--run", "--no-pref-files", str(SCRIPT), folder]
        text = subprocess.check_output(command, text=True)
    return pd.read_csv(io.StringIO(text), index_col=0, na_values="--undefined--").loc[[*audio]]


def by_voxaudit(audio: Mapping[str, np.ndarray]) -> pd.DataFrame:
    return pd.DataFrame([*map(measure, audio.values())], [*audio])


def differences(ours: pd.DataFrame, theirs: pd.DataFrame) -> pd.DataFrame:
    apart = (ours - theirs).abs()
    found = {"measured": theirs.count(), "other gaps": (ours.isna() != theirs.isna()).sum()}
    return pd.DataFrame(found | {"sd": theirs.std(), "median": apart.median(), "most": apart.max()})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("manifest", type=Path)
    parser.add_argument("--recordings", type=int, default=60)
    given = parser.parse_args()
    paths = pd.read_csv(given.manifest)["path"].sample(frac=1, random_state=0)[: given.recordings]
    audio = {
        f"r{row}": kept_audio(Source(str(given.manifest.parent / path)))
        for row, path in paths.items()
    }
    print(differences(by_voxaudit(audio), by_praat(audio)).to_string(float_format="{:.2g}".format))


if __name__ == "__main__":
    main()
