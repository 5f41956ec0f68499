"""A tiny synthetic corpus in which all that is private carries a mark."""

import io
import re
import zipfile
import zlib

import numpy as np
import soundfile

from voxaudit.demo.voice import Voice, speak

MARK = "zqxj"
SPEAKERS = 12


def write_marked_corpus(parent, speakers=SPEAKERS):
    """Write one-second recordings, and return the config of an audit on them."""
    folder = parent / f"{MARK}-clinic"
    folder.mkdir(parents=True)
    rng = np.random.default_rng(0)
    rows = ["path,recording,speaker,gender,age,ill,notes"]
    for n in range(speakers):
        ill, female = n % 2, n // 2 % 2
        voice = Voice(110 + 80 * female + 3 * n, np.array([500, 1500, 2500]), 0.5 + ill)
        soundfile.write(folder / f"{MARK}file{n}.wav", speak(voice, 1, rng) / 2, 16_000)
        names = f"{MARK}file{n}.wav,{MARK}rec{n},{MARK}person{n}"
        rows.append(f"{names},{'mf'[female]},{60 + n},{ill},{folder}/notes{n}.txt")
    (folder / f"{MARK}.csv").write_text("\n".join(rows) + "\n", encoding="utf-8")
    audit = {
        "corpus": {"format": "manifest", "path": str(folder / f"{MARK}.csv"), "label": "ill"},
        "denoise": False,
        "normalise": False,
        "features": ["mfcc"],
        "classifiers": ["rf"],
        "classifier_settings": {"rf": {"n_estimators": 5}},
        "dataset_configs": ["imbalanced"],
        "seeds": [0],
        "subgroups": ["gender"],
        "cross_validation": {"folds": 3, "repeats": 1},
        "pieces": {"count": 2, "seconds": 0.5},
    }
    return {"shards": 1, "audit": audit}


def read_members(archive):
    with zipfile.ZipFile(archive) as opened:
        return {name: opened.read(name) for name in opened.namelist()}


def members_holding(members, *texts):
    """Those with one of the texts in their name or content, a PDF's or Word's packed too."""

    def readable(name, content):
        if name.endswith(".docx"):
            content = b"".join(read_members(io.BytesIO(content)).values())
        streams = re.findall(rb"/FlateDecode.*?stream\n(.*?)endstream", content, flags=re.DOTALL)
        unpacked = map(zlib.decompress, streams) if name.endswith(".pdf") else []
        # Without its zero bytes and its kerning, a PDF's two-byte text reads as ASCII.
        drawn = re.sub(rb"\0|\)\s[-\d.]+\s\(", b"", b"".join(unpacked))
        return name.encode() + content + drawn

    needles = [str(text).encode() for text in texts]
    return [n for n, c in members.items() if any(text in readable(n, c) for text in needles)]
