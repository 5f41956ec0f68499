"""Saved models of synthetic voices."""

import zipfile
from pathlib import Path

import numpy as np
import pandas as pd

from corpus_fixtures import write_voice
from voxaudit.audio.prepare import prepare
from voxaudit.audio.profile import audio_profile
from voxaudit.audio.source import Source
from voxaudit.audit.design import Cell
from voxaudit.audit.procedure import fit_procedure
from voxaudit.features import mfcc
from voxaudit.saved.folder import common_facts
from voxaudit.saved.saving import model_files, sound_facts
from voxaudit.stats.agreement import agreement_table
from voxaudit.stats.folds import is_score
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


def voices(files):
    """Their MFCCs, samples, audio index and corpus, as a run stores those. `files` are by ID."""
    samples, conditions = zip(
        *(prepare(Source(str(file)), CLEANING) for file in files.values()), strict=True
    )
    values = pd.DataFrame(np.stack([mfcc.load()(each)["all"] for each in samples]), [*files])
    sources = {n: {"path": str(file), "intervals": None} for n, file in files.items()}
    corpus = {"audio": {n: {"source": source, "seconds": 1.2} for n, source in sources.items()}}
    index = pd.DataFrame(conditions).assign(recording=[*files])
    return values, dict(zip(files, samples, strict=True)), index, corpus


def save_fit(to, fit, features, rows, facts, corpus=None, exact=False):
    """As the rule does. It returns the fit's own predictions, whose figures the card gives."""
    tested = fit.predict(features, rows)
    measure = agreement_table if is_score(rows["truth"]) else performance_table
    (skipped := to.with_name(f"{to.name}-adjusted.tsv")).write_text("skipped\nno confounds\n")
    overall = measure(tested).assign(headline=True)
    made = model_files(fit, features, rows, {}, 0.9, facts, overall, skipped, corpus, exact)
    store_model(made, to)
    return tested


def saver(folder):
    """Its function saves an SVM as the rule does, and returns the tested model's scores."""
    files = {f"r{n}": write_voice(folder / f"r{n}.wav", n, ill=n % 2) for n in range(12)}
    rows = pd.DataFrame({"recording": [*files], "speaker": [*files], "truth": [0, 1] * 6})
    values, audio, index, corpus = voices(files)
    profile, cell = audio_profile(audio, index), Cell("mfcc", "all", "svm")
    known = sound_facts(audio, index, rows, [])

    def save(to, exact=False, problems=(), change=0, older=False):
        features = {cell[:2]: values + change}
        fit = fit_procedure(cell, features, rows, {"svm": {"C": [1], "gamma": [0.1]}}, 0.9, True)
        facts = common_facts("ill", CLEANING, corpus, profile, True, problems)
        facts |= {"format": 2} if older else known
        tested = save_fit(to, fit, features, rows, facts, corpus, exact)
        return tested.assign(path=[*files.values()])

    return save
