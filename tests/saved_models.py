"""Saved models of synthetic voices."""

import zipfile
from pathlib import Path

import numpy as np
import pandas as pd

from corpus_fixtures import write_voice
from voxaudit.audio.prepare import prepare
from voxaudit.audio.profile import describe
from voxaudit.audio.source import Source
from voxaudit.audit.design import Cell
from voxaudit.audit.procedure import fit_procedure
from voxaudit.features import mfcc
from voxaudit.saved.audit import model_files
from voxaudit.saved.folder import common_facts
from voxaudit.saved.judging import known_sounds
from voxaudit.stats.performance import performance_table
from voxaudit.tables.results import store

RELEASED = Path(__file__).parent / "audit/saved_by_4d0fc28"
CLEANING = {"denoise": False, "normalise": True}


def released_models(folder):
    with zipfile.ZipFile(RELEASED / "models.zip") as archive:
        archive.extractall(folder)
    return folder


def store_model(made, folder):
    folder.mkdir()
    names = {"facts": "model.json", "weights": "weights.safetensors", "card": "README.md"}
    for key, name in names.items():
        store(made[key], folder / name)


def saver(folder):
    """Its function saves an SVM as the rule does, and returns the tested model's scores."""
    files = {f"r{n}": write_voice(folder / f"r{n}.wav", n, ill=n % 2) for n in range(12)}
    rows = pd.DataFrame({"recording": [*files], "speaker": [*files], "truth": [0, 1] * 6})
    audio = [prepare(Source(str(file)), CLEANING) for file in files.values()]
    values = pd.DataFrame(np.stack([mfcc.load()(a[0])["all"] for a in audio]), [*files])
    sources = {n: {"path": str(file), "intervals": None} for n, file in files.items()}
    corpus = {"audio": {n: {"source": source, "seconds": 1.2} for n, source in sources.items()}}
    profile, cell = pd.DataFrame([describe(*each) for each in audio]), Cell("mfcc", "all", "svm")
    (skipped := folder / "adjusted.tsv").write_text("skipped\nno confounds\n")
    samples, conditions = zip(*audio, strict=True)
    index, truth = pd.DataFrame(conditions).assign(recording=[*files]), rows["truth"]
    known = known_sounds(dict(zip(files, samples, strict=True)), index, truth.set_axis([*files]))

    def save(to, exact=False, problems=(), change=0, older=False):
        features = {cell[:2]: values + change}
        fit = fit_procedure(cell, features, rows, {"svm": {"C": [1], "gamma": [0.1]}}, 0.9, True)
        tested = fit.predict(features, rows)
        facts = common_facts("ill", CLEANING, corpus, profile, True, problems)
        facts |= {"format": 2} if older else known
        overall = performance_table(tested).assign(headline=True)
        made = model_files(fit, features, rows, {}, 0.9, facts, overall, skipped, corpus, exact)
        store_model(made, to)
        return tested.assign(path=[*files.values()])

    return save
