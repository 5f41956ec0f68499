"""From a feature's name in the config to its extractor.

The imports stand in the functions, so that a job waits only for the libraries that it uses.

A new hand-made feature has `load()` and `column_names()`, and a title in `report/names.py`. A new
architecture has `load(model, precision, device)`.
"""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from voxaudit.features.extractor import Extractor
from voxaudit.features.fetch import fetch_model

if TYPE_CHECKING:
    from voxaudit.features.encoder import Encoder


def load_baseline(name: str) -> tuple[Extractor, list[str]]:
    """The extractor for one of `names.BASELINES`, and the names of its values."""
    from voxaudit.features import clinical, egemaps, mfcc

    load, column_names = {
        "mfcc": (mfcc.load, mfcc.column_names),
        "egemaps": (egemaps.load, egemaps.column_names),
        "clinical": (clinical.load, clinical.column_names),
    }[name]
    return load(), column_names()


@contextmanager
def _never_garbage() -> Iterator[None]:
    """What loads here stays to the job's end, so it is never searched for garbage.

    With transformers' modules, those searches take a quarter of a job's start and exit.
    """
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


@_never_garbage()
def load_pretrained(folder: str | Path, precision: str = "fp32", device: str = "cpu") -> "Encoder":
    """The encoder in a folder, which holds one of `names.ARCHITECTURES`."""
    from voxaudit.features import wav2vec2, whisper

    load = {
        "wav2vec2": wav2vec2.load,
        "wav2vec2-conformer": wav2vec2.load_kin,
        "data2vec-audio": wav2vec2.load_kin,
        "unispeech-sat": wav2vec2.load_kin,
        "wavlm": wav2vec2.load_kin,
        "hubert": wav2vec2.load_kin,
        "wav2vec2-bert": wav2vec2.load_bert,
        "whisper": whisper.load,
    }[fetch_model(str(folder))["model_type"]]
    return load(str(folder), precision, device)
