"""Whatever happened to times or to Snakemake's notes, a run redoes what no longer matches."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
import yaml

from corpus_fixtures import small_audit, write_manifest, write_voice
from voxaudit.tables import read_json, read_table
from workflows import ROOT, run_snakemake

pytestmark = pytest.mark.workflow
PREDICTIONS = "results/audit/predictions/ill/imbalanced/mfcc/all/svm/0.tsv"
RATES = "results/audit/tables/grid_subgroups.tsv"
FEATURES = "results/audit/features/mfcc/all.parquet"
PAUSES = "results/audit/work/side_measures/0.parquet"
LONG_WORK = {"prepare_audio", "extract_baseline", "audit_fit"}


def config(manifest="corpus/manifest.csv", **changes):
    return small_audit(manifest, seeds=[0], **changes)


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("records")
    write_manifest(folder / "corpus", 24)
    run_snakemake(folder, config(), RATES)
    return folder


def copy(source, target, *left_out):
    """As `cp -r` does it, with new times."""
    ignore = shutil.ignore_patterns(*left_out)
    return shutil.copytree(source, target, copy_function=shutil.copy, ignore=ignore)


@pytest.fixture
def project(original, tmp_path):
    return copy(original, tmp_path / "copy", ".snakemake")


def invert_labels(project):
    table = pd.read_csv(project / "corpus/manifest.csv")
    table.assign(ill=1 - table["ill"]).to_csv(project / "corpus/manifest.csv", index=False)
    os.utime(project / "corpus/manifest.csv", (0, 0))


def has_the_manifests_labels(project):
    rows = read_table(project / PREDICTIONS)
    labels = pd.read_csv(project / "corpus/manifest.csv", index_col="recording")["ill"]
    return rows["truth"].equals(rows["recording"].map(labels))


def test_a_copy_without_snakemakes_notes_keeps_what_matches_and_follows_a_new_setting(project):
    (project / "corpus").rename(project / "elsewhere")
    moved = config("elsewhere/manifest.csv", age_cutoff=60)
    assert LONG_WORK.isdisjoint(run_snakemake(project, moved, RATES).jobs)
    assert "over 60" in set(read_table(project / RATES)["group"])
    assert "Nothing to be done" in run_snakemake(project, moved, RATES).output


def test_neither_touch_nor_a_choice_of_triggers_hides_new_labels(project):
    invert_labels(project)
    run_snakemake(project, config(), PREDICTIONS, "--touch")
    jobs = run_snakemake(project, config(), PREDICTIONS, "--rerun-triggers", "mtime").jobs
    assert has_the_manifests_labels(project)
    assert LONG_WORK & set(jobs) == {"audit_fit"}


def test_labels_corrected_and_checked_before_a_copy_reach_the_predictions(project, tmp_path):
    invert_labels(project)
    run_snakemake(project, config(), "check")
    assert not has_the_manifests_labels(project)
    second = copy(project, tmp_path / "second")
    run_snakemake(second, config(), PREDICTIONS)
    assert has_the_manifests_labels(second)


def test_another_corpus_needs_its_own_folder_or_leave_to_replace(project):
    for number in range(24):
        write_voice(project / f"corpus/audio/r{number:03}.wav", 100 + number)
    invert_labels(project)
    stored = {path: path.read_bytes() for path in project.glob("results/**/*.tsv")}
    output = run_snakemake(project, config(), RATES, succeeds=False).output
    assert "results/audit holds the results of a corpus that shares no audio" in output
    assert "Traceback" not in output

    other = "results/my other"
    run_snakemake(
        project, config(), f"{other}/audit/recordings.tsv", "--config", f"results={other}/"
    )
    assert (project / other / "logs/audit/read_corpus.log").exists()
    assert {path: path.read_bytes() for path in stored} == stored

    run_snakemake(project, config(), PREDICTIONS, "--config", "replace=true")
    assert has_the_manifests_labels(project)


def test_another_workflow_uses_ours_as_a_module_under_its_own_names_and_folder(original, tmp_path):
    (tmp_path / "config.yaml").write_text(yaml.safe_dump(config(original / "corpus/manifest.csv")))
    (tmp_path / "Snakefile").write_text(f"""
configfile: "config.yaml"
module voxaudit:
    snakefile: "{ROOT}/workflow/Snakefile"
    config: config
    prefix: "speech"
use rule * from voxaudit as speech_*
rule mine:
    default_target: True
    input: "speech/{PREDICTIONS}"
    output: "mine.tsv"
    shell: "cp {{input}} {{output}}"
""")

    def run(*options):
        command = [Path(sys.executable).with_name("snakemake"), "--cores", "2", *options]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr[-3000:]
        return done.stdout + done.stderr

    assert "speech_audit_fit" in run()
    assert (tmp_path / "mine.tsv").read_bytes() == (original / PREDICTIONS).read_bytes()
    assert "Nothing to be done" in run()
    assert "rule speech_report:" in run("speech_all", "--dry-run")
    assert not (tmp_path / "results").exists()


def test_a_copy_stays_at_its_hub_models_revision(project, tmp_path, monkeypatch):
    cached, target = tmp_path / "hub/models--lab--voice", "results/audit/work/models/mine.id"
    monkeypatch.setenv("HF_HUB_CACHE", str(cached.parent))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")

    def revision_after_publishing(revision, *options):
        shutil.rmtree(project / ".snakemake", ignore_errors=True)
        for folder in (snapshot := cached / "snapshots" / revision, cached / "refs"):
            folder.mkdir(parents=True, exist_ok=True)
        (cached / "refs/main").write_text(revision)
        (snapshot / "config.json").write_text('{"model_type": "wav2vec2", "num_hidden_layers": 2}')
        for name in ("preprocessor_config.json", "pytorch_model.bin"):
            (snapshot / name).write_text("{}")
        mine = config(encoders={"mine": "lab/voice"}, features=["mine"], layers=[1])
        run_snakemake(project, mine, target, *options)
        return read_json(project / target)

    first, second = "a" * 40, "b" * 40
    assert revision_after_publishing(first) == first
    assert revision_after_publishing(second) == first
    assert revision_after_publishing(second, "--forcerun", "fetch_model") == second


# These change the original, in this order, since a copy would make every step check its result.


def planned(folder, *arguments, **changes):
    return set(run_snakemake(folder, config(**changes), *arguments, "--dry-run").planned)


def test_until_and_list_changes_do_what_snakemakes_manual_says(original, tmp_path):
    first_run = planned(tmp_path, "--until", "extract_baseline")
    assert {"read_corpus", "extract_baseline"} < first_run
    assert not first_run & {"join_features", "report"}

    def changed(seeds):
        asked = small_audit("corpus/manifest.csv", seeds=seeds)
        output = run_snakemake(original, asked, RATES, "--list-changes", "input").output
        return {Path(line).name for line in output.splitlines() if line.startswith("results/")}

    assert changed([0]) == set()
    assert changed([0, 1]) & {"grid.tsv", "0.tsv", "all.parquet"} == {"grid.tsv"}


def test_a_new_setting_counts_for_a_job_that_has_gained_an_output(original):
    both = {"classifiers": ["svm", "rf"], "classifier_settings": {"svm": {"C": [3]}}}
    assert planned(original, PREDICTIONS, **both) == {"audit_fit"}


def test_a_new_version_of_a_package_redoes_the_steps_that_use_it(original, tmp_path, monkeypatch):
    (tmp_path / "librosa-99.dist-info").mkdir()
    (tmp_path / "librosa-99.dist-info/METADATA").write_text("Name: librosa\nVersion: 99\n")
    with monkeypatch.context() as newer:
        newer.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
        jobs = run_snakemake(original, config(), PREDICTIONS).jobs
    assert set(jobs) == {"extract_baseline", "join_features"}  # whose features are as they were
    assert "extract_baseline" in planned(original, FEATURES)


def test_a_forced_job_does_its_work_and_two_processes_give_the_rows_of_one(original):
    before = (original / PREDICTIONS).read_bytes()
    options = "--forcerun", "join_features", "audit_fit", "--set-threads", "audit_fit=2"
    assert run_snakemake(original, config(), PREDICTIONS, *options).jobs["audit_fit"] == 1
    assert (original / PREDICTIONS).read_bytes() == before


def test_deleted_audio_is_not_made_again_and_an_altered_result_is(original):
    shutil.rmtree(original / "results/audit/work/audio")
    assert planned(original, PREDICTIONS) == set()
    whole = (original / PREDICTIONS).read_bytes()
    (original / PREDICTIONS).write_bytes(whole.replace(b"test\t1", b"test\t0"))
    jobs = run_snakemake(original, config(), PREDICTIONS).jobs
    assert (jobs["extract_baseline"], jobs["audit_fit"]) == (0, 1)
    assert (original / PREDICTIONS).read_bytes() == whole


def test_two_recordings_of_equal_size_and_time_swap_their_features(original):
    """Though the new audio was last made for another result, and then deleted."""
    a, b, aside = (original / f"corpus/audio/{name}.wav" for name in ("r000", "r001", "aside"))
    for path in (a, b):
        os.utime(path, (5, 5))
    assert a.stat().st_size == b.stat().st_size
    run_snakemake(original, config(), FEATURES)
    before = pd.read_parquet(original / FEATURES)
    for source, target in ((a, aside), (b, a), (aside, b)):
        source.rename(target)
    run_snakemake(original, config(), PAUSES)
    shutil.rmtree(original / "results/audit/work/audio")
    run_snakemake(original, config(), PAUSES, FEATURES)
    after = pd.read_parquet(original / FEATURES)
    assert after.loc["r000"].tolist() == before.loc["r001"].tolist() != before.loc["r000"].tolist()


@pytest.mark.parametrize(
    ("deleted", "normalise"), [(".snakemake/metadata", True), ("results/audit/work", False)]
)
def test_with_notes_or_intermediates_deleted_a_new_setting_counts(original, deleted, normalise):
    before = pd.read_parquet(original / FEATURES)
    assert planned(original, FEATURES, normalise=not normalise) == set()
    shutil.rmtree(original / deleted)
    run_snakemake(original, config(normalise=normalise), FEATURES)
    assert not pd.read_parquet(original / FEATURES).equals(before)


def test_a_run_that_kept_no_notes_hides_no_later_setting(original):
    before = pd.read_parquet(original / FEATURES)
    run_snakemake(original, config(normalise=True), FEATURES, "--drop-metadata")
    assert not pd.read_parquet(original / FEATURES).equals(before)
    run_snakemake(original, config(normalise=False), FEATURES)
    assert pd.read_parquet(original / FEATURES).equals(before)


def test_nested_numbers_booleans_and_lists_can_be_given_on_the_command_line(original):
    given = "audit={seeds: [3], normalise: false, classifier_settings: {svm: {gamma: [1e-2]}}}"
    run_snakemake(original, config(normalise=True), RATES, "--config", given)
    assert (original / PREDICTIONS.replace("0.tsv", "3.tsv")).exists()
    same = config(classifier_settings={"svm": {"C": [1, 100], "gamma": [0.01]}})
    same["audit"]["seeds"] = [3]
    assert run_snakemake(original, same, RATES, "--dry-run").planned == {}
