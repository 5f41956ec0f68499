"""The NUSD study through Snakemake, on the synthetic DAIC-WOZ."""

import re
from collections import Counter
from itertools import product

import numpy as np
import pytest
import yaml
from safetensors.numpy import load_file

from corpus_fixtures import write_audio
from paper_checks import check_numbers, compiled
from voxaudit.audio.store import AudioStore
from voxaudit.demo.daic_woz import SESSIONS
from voxaudit.saved.command import score_recordings
from voxaudit.saved.folder import load_model
from voxaudit.saved.nusd import scorer
from voxaudit.tables import read_table
from workflows import ROOT, run_snakemake

pytestmark = pytest.mark.workflow
CORPUS = {"format": "daic-woz", "path": "results/demo/daic-woz"}
WEIGHT_FILES = {"selected": "weights.safetensors", "last": "weights_last.safetensors"}
STUDY = {
    "corpus": CORPUS,
    "models": ["depaudionet"],
    "betas": [5],
    "seeds": [7],
    "epochs": 2,
    "segment_seconds": 0.96,
}


def planned(folder, study, shards=1):
    """Each job of a dry run as its rule and the lines that Snakemake prints about it."""
    output = run_snakemake(folder, {"nusd": study, "shards": shards}, "nusd", "-n").output
    return re.findall(r"^(?:local)?rule (\w+):\n((?:    .*\n)+)", output, re.M)


def runs(jobs):
    trainings = (text for rule, text in jobs if rule == "nusd_train")
    return sorted(re.search(r"model=(\w+), beta=(\S+), seed=(\d+)", t).groups() for t in trainings)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("nusd")
    run_snakemake(folder, {"nusd": STUDY, "shards": 1}, "nusd", "paper")
    return folder


def test_the_papers_numbers_are_the_tables(folder, tmp_path):
    check_numbers(folder / "results/paper", folder / "results/nusd/tables", at_least=50)
    compiled(folder / "results/paper", tmp_path / "paper")


def test_the_papers_sweep_is_a_gpu_job_for_each_run(tmp_path):
    paper = yaml.safe_load((ROOT / "config" / "papers.yaml").read_text(encoding="utf-8"))
    jobs = planned(tmp_path, {**paper["nusd"], "corpus": CORPUS})
    settings = ["baseline", "usd", "0.1", "0.2", "0.5", "1", "2", "5", "10"]
    seeds = ["1000", "1100", "1200", "1300", "1400"]
    assert runs(jobs) == sorted(
        [
            *product(["ecapa", "depaudionet"], settings, seeds),
            *product(["depaudionet_mel"], ["baseline"], seeds),
        ]
    )
    assert Counter(rule for rule, text in jobs if "gpu=1" in text) == {"nusd_train": 95}


def test_table_2_has_our_rows_and_the_published_ones(folder):
    table = read_table(folder / "results/nusd/tables/table2.tsv")
    ours = table[table["source"] == "ours"]
    assert ours["setting"].tolist() == ["baseline", "usd", "5"]
    assert set(ours["dev_speakers"]) == {len(SESSIONS["dev"]) - 1}  # less the truncated 440
    assert ours[["f1_avg", "f1_avg_last", "f1_avg_test", "sid_reseeded"]].notna().all(axis=None)
    assert table.groupby("source")["data"].unique().map(list).to_dict() == {
        "ours": ["synthetic"],
        "published": ["published"],
    }


def test_a_runs_files_agree_with_the_tables(folder):
    results = folder / "results/nusd"
    predictions = read_table(results / "runs/depaudionet/5/7/predictions.tsv")
    assert list(predictions) == ["recording", "speaker", "set", "truth", "score", "predicted"]
    # With one seed the ensemble is that run, so training's own dev scores must reappear.
    columns = {"f1_avg": "dev_f1_selected", "f1_avg_last": "dev_f1_last"}
    ours = read_table(results / "tables/table2.tsv").query("source == 'ours'")
    single = read_table(results / "tables/runs.tsv")
    for ensemble_column, run_column in columns.items():
        assert ours[ensemble_column].tolist() == pytest.approx(single[run_column].tolist())
    assert not list(results.glob("work/checkpoints/**/*.*"))


def test_it_has_the_audits_fairness_tables(folder):
    for name in ("gaps", "diagnosis", "subgroups", "delta", "calibration", "calibration_curves"):
        table = read_table(folder / f"results/nusd/tables/{name}.tsv")
        assert set(table["setting"]) == {"baseline", "usd", "5"}, name


def test_tables_name_no_participant(folder):
    participants = {str(session) for sessions in SESSIONS.values() for session in sessions}
    for path in (folder / "results/nusd/tables").glob("*.tsv"):
        table = read_table(path, text=True).drop(columns="trials", errors="ignore")
        assert participants.isdisjoint(table.to_numpy().ravel()), path.name


def test_a_saved_setting_gives_the_workflows_votes(folder):
    study = STUDY | {"keep": {"model": "depaudionet", "setting": 5}}
    run = run_snakemake(folder, {"nusd": study, "shards": 1}, "model")
    assert set(run.jobs) == {"save_nusd_model", "model"}
    model = load_model(folder / "results")
    votes = read_table(
        folder / f"results/nusd/predictions/depaudionet/5/{model.facts['epoch']}.tsv"
    )
    audio, score = AudioStore([folder / "results/nusd/work/audio/0.f32"]), scorer(model)
    assert [score(audio[name])["score"] for name in votes["recording"]] == pytest.approx(
        list(votes["score"])
    )
    weights = load_file(
        folder / "results/nusd/runs/depaudionet/5/7" / WEIGHT_FILES[model.facts["epoch"]]
    )
    assert model.facts["specificity"] == 0.9
    assert all((weights[name] == values).all() for name, values in model.part("7/").items())
    write_audio(folder / "new.wav", np.array(audio[votes["recording"][0]]), subtype="FLOAT")
    assert score_recordings(folder / "results", [folder / "new.wav"])["score"].between(0, 1).all()


def test_only_what_changed_is_planned_again(folder):
    assert planned(folder, STUDY) == []
    more = planned(folder, {**STUDY, "betas": [5, 0.5], "subgroups": ["gender"]})
    assert runs(more) == [("depaudionet", "0.5", "7")]
    assert Counter(rule for rule, _ in more)["nusd_embed"] == 1

    fewer = planned(folder, {**STUDY, "betas": []})
    assert {"nusd_predictions", "nusd_tables", "render_nusd"} <= {rule for rule, _ in fewer}
    assert {"nusd_train", "nusd_embed", "prepare_audio"}.isdisjoint(rule for rule, _ in fewer)
