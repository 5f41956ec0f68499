"""The clinical measures, wherever a feature goes, in one small run on synthetic voices."""

import json

import numpy as np
import pandas as pd
import pytest
import soundfile

from reports import check_pages, pages_in, source_of
from voxaudit.audio.perturb import telephone
from voxaudit.audio.prepare import prepare
from voxaudit.audio.source import Source
from voxaudit.demo.voice import Voice, speak
from voxaudit.features.clinical import measure
from voxaudit.saved.command import score_recordings
from voxaudit.tables.results import read_result
from workflows import run_snakemake

pytestmark = pytest.mark.workflow


def write_corpus(folder, speakers, seed):
    """Patients' vowels are noisier. The first has no voice at all, and the next two talk."""
    folder.mkdir()
    rng, rows = np.random.default_rng(seed), []
    for n in range(speakers):
        ill, female = n % 2, n // 2 % 2
        voice = Voice(rng.normal(120 + 80 * female, 8), np.array([600, 1400, 2600]), 0.5, 5)
        sound = speak(voice if n in (1, 2) else voice._replace(syllables_per_second=1), 1, rng)
        noise = rng.normal(0, 0.01 * np.exp(1.2 * ill + rng.normal(0, 0.4)), len(sound))
        soundfile.write(folder / f"{seed}-{n}.wav", 0.3 * sound * (n > 0) + noise, 16_000)
        rows.append((f"{seed}-{n}.wav", f"{seed}-{n}", ill, "mf"[female], rng.integers(30, 70)))
    table = pd.DataFrame(rows, columns=["path", "recording", "ill", "gender", "age"])
    table.assign(speaker=table["recording"]).to_csv(folder / "people.csv", index=False)
    path = str(folder / "people.csv")
    return {"format": "manifest", "path": path, "label": "ill", "synthetic": True}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hears")
    audit = {
        "corpus": write_corpus(folder / "main", 40, 0),
        "external": {"north": write_corpus(folder / "north", 16, 1)},
        "features": ["clinical"],
        "perturbations": ["telephone"],
        "cross_validation": {"folds": 3, "repeats": 1},
        "classifier_settings": {"logistic": {"C": [0.1]}},
        "pieces": {"count": 2, "seconds": 0.5},
    }
    run_snakemake(folder, {"shards": 1, "audit": audit}, "all", "model", "publish")
    return folder


def test_the_measures_are_of_the_audio_before_any_cleaning(folder):
    samples = prepare(Source(str(folder / "main/0-2.wav")), {})[0]
    for place, heard in (("audit", samples), ("audit/perturbed/telephone", telephone(samples))):
        stored = pd.read_parquet(folder / "results" / place / "features/clinical/all.parquet")
        expected = np.array([*measure(heard).values()], np.float32)
        np.testing.assert_array_equal(stored.loc["0-2"], expected)
        assert stored.loc["0-0"].dropna().index.tolist() == ["cpps"]


def test_the_report_says_what_it_hears_second_and_sets_the_baseline_beside_it(folder):
    tables = folder / "results/audit/tables"
    first = read_result(tables / "hears.tsv").iloc[0]
    assert first["follows"]
    assert first["measure"] in ("hnr", "cpps", "shimmer", "jitter")
    lines = (folder / "results/answers.txt").read_text("utf-8").splitlines()
    assert lines[3].startswith("  What does it hear? Its score follows")
    overall = read_result(tables / "external.tsv").set_index("metric")
    away = read_result(tables / "external_clinical_baseline.tsv").iloc[0]
    assert away["model"] == pytest.approx(overall.at["auc", "value"])
    check_pages(pages_in(folder / "results"))
    page = source_of(folder / "results")
    assert "On north, the model is not shown to differ from the clinical baseline" in page
    attacks = read_result(tables / "privacy.tsv").set_index("attack")
    assert attacks.at["gender", "verdict"] == "leaks"


def test_the_saved_model_scores_as_the_run_did_with_gaps_and_no_cleaning(folder):
    model = folder / "results/audit/model"
    assert not json.loads((model / "model.json").read_bytes())["cleaning"]["normalise"]
    scored = score_recordings(model, [folder / "north"]).set_index("recording")["score"].dropna()
    tested = read_result(folder / "results/audit/external/north/headline.tsv")
    assert len(scored) == 15  # the one with no voice is refused
    apart = (scored - tested.set_index("recording")["score"]).abs().dropna()
    # Praat finds no pitch in this one. Its gaps get medians that were moved to be nobody's own.
    assert apart.pop("1-1") < 0.03
    assert apart.max() < 1e-4
