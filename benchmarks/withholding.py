"""How often `voxaudit score` gives no decision: on what a model can judge, and on what it cannot.

    python benchmarks/withholding.py CORPORA OUT [--recorded NAME=FOLDER ...]

CORPORA holds the open corpora of docs/evidence.md. The workflow trains an eGeMAPS logistic model on
half of each training corpus's speakers, and the saved model scores the rest. The bounds in
`saved/judging.py` were set on that training half of each corpus, and on other draws of the
synthetic sounds. Each `--recorded` folder holds audio files of something else, such as music.
"""

import argparse
import subprocess
import sys
import zlib
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd
import soundfile
import soxr
import yaml

from other_sounds import MUSIC, NOISES, other_sound
from voxaudit import score_recordings
from voxaudit.audio.kept import kept_audio
from voxaudit.audio.perturb import telephone
from voxaudit.audio.source import SAMPLE_RATE, Source
from voxaudit.corpora.files import AUDIO_SUFFIXES, files_under

LABELS = dict.fromkeys(["svd-vowel", "svd-phrase", "voiced"], "pathological")
LABELS["pvqd"] = "dysphonic"
TRAINED = ("svd-vowel", "svd-phrase")
EACH, SECONDS, SEVERE = 100, (1.2, 4), 70


def half(corpora: Path, name: str, held_out: bool) -> pd.DataFrame:
    """By speaker, and alike in the two Saarbrücken corpora, which share some."""
    rows = pd.read_csv(corpora / name / "manifest.csv")
    rows["path"] = [str(corpora / name / path) for path in rows["path"]]
    odd = rows["speaker"].map(lambda speaker: zlib.crc32(speaker.encode()) % 2 == 1)
    return rows[odd == held_out].assign(label=rows[LABELS[name]])


def train(corpora: Path, name: str, folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    rows = half(corpora, name, held_out=False)[["recording", "speaker", "path", "label"]]
    rows.to_csv(folder / "manifest.csv", index=False)
    audit = {
        "corpus": {"format": "manifest", "path": "manifest.csv", "label": "label"},
        "features": ["egemaps"],
        "classifiers": ["logistic"],
        "cross_validation": {"folds": 3, "repeats": 1},
    }
    (folder / "config.yaml").write_text(yaml.safe_dump({"shards": 1, "audit": audit}))
    run = ["run", "model", "--configfile", "config.yaml", "--cores", "1"]
    subprocess.run([sys.executable, "-m", "voxaudit.cli", *run], cwd=folder, check=True)
    return folder / "results/audit/model"


def written(folder: Path, sounds: Iterable[np.ndarray], rate: int = SAMPLE_RATE) -> list[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    paths = []
    for number, sound in enumerate(sounds):
        paths.append(folder / f"{number}.wav")
        soundfile.write(paths[-1], sound / max(1, np.abs(sound).max()), rate)
    return paths


def excerpts(folder: Path, rng: np.random.Generator) -> Iterable[np.ndarray]:
    files = files_under(folder, AUDIO_SUFFIXES)
    for file in files:
        sound = kept_audio(Source(str(file)))
        for _ in range(max(1, EACH // len(files))):
            size = int(rng.uniform(*SECONDS) * SAMPLE_RATE)
            yield sound[rng.integers(max(1, len(sound) - size)) :][:size]


def other_sounds(out: Path, recorded: list[str]) -> dict[str, list[Path]]:
    rng, found = np.random.default_rng(2), {}
    for kind in NOISES | MUSIC:
        sounds = (other_sound(kind, rng.uniform(*SECONDS), rng) for _ in range(EACH))
        found[f"synthetic {kind}"] = written(out / kind, sounds)
    for name, _, folder in (each.partition("=") for each in recorded):
        found[name] = written(out / name, excerpts(Path(folder), rng))
    return found


def voices(corpora: Path, trained: str, out: Path) -> dict[str, list[Path]]:
    own, found = half(corpora, trained, held_out=True), {}
    for label, name in enumerate(["controls", "patients"]):
        found[f"held-out {name}"] = own["path"][own["label"] == label]
    calls = own["path"].sample(2 * EACH, random_state=0)
    found["telephone"] = written(out, (telephone(kept_audio(Source(path))) for path in calls))
    narrow = (soxr.resample(kept_audio(Source(path)), SAMPLE_RATE, 8000) for path in calls[:EACH])
    found["sampled at 8 kHz"] = written(out / "narrow", narrow, 8000)
    for name in sorted(set(LABELS) - {trained}):
        rows = half(corpora, name, held_out=True)
        found[name] = rows["path"].sample(min(EACH, len(rows)), random_state=0)
        if name == "pvqd":
            found["pvqd, severe"] = rows["path"][rows["severity"] >= SEVERE]
    return {name: [*map(Path, paths)] for name, paths in found.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--recorded", action="append", default=[])
    arguments = parser.parse_args()
    corpora, out, rows = arguments.corpora.resolve(), arguments.out.resolve(), []
    others = other_sounds(out / "sounds", arguments.recorded)
    for trained in TRAINED:
        model = train(corpora, trained, out / trained)
        for kind, files in (voices(corpora, trained, out / trained / "calls") | others).items():
            scores = score_recordings(model, files)
            decided = scores["predicted"].notna()
            rows.append(
                {
                    "model": trained,
                    "recordings": kind,
                    "n": len(scores),
                    "withheld": f"{1 - decided.mean():.1%}",
                    "warned": (decided & scores["warnings"].str.contains("unlike|outside")).sum(),
                    "why": scores["fault"].dropna().astype(str).str[:33].value_counts().to_dict(),
                }
            )
    print(pd.DataFrame(rows).to_string(index=False))


if __name__ == "__main__":
    main()
