"""The `check` target, and refusals, as a user sees them on the terminal."""

import numpy as np
import pandas as pd
import pytest
import yaml

from corpus_fixtures import RATE, small_audit, tone, write_audio, write_manifest
from voxaudit.tables import read_table
from workflows import ROOT, run_snakemake

pytestmark = pytest.mark.workflow


def snapshot(folder):
    return {path: (path.stat().st_size, path.stat().st_mtime_ns) for path in folder.rglob("*")}


def test_bad_recordings_fail_together_or_are_left_out_and_counted(tmp_path):
    manifest = write_manifest(tmp_path / "my {corpus}", 7)
    audio = manifest.parent / "audio"
    (audio / "r000.wav").unlink()
    (audio / "r001.wav").write_text("<html>")
    write_audio(audio / "r002.wav", np.clip(tone(level=2), -1, 1))
    # Past five minutes `check` reads only the header, so this shows in decoding.
    write_audio(audio / "r003.wav", np.zeros(301 * RATE // 4), RATE // 4)
    write_audio(audio / "r004.wav", np.random.default_rng(0).normal(0, 0.1, 301 * 4000), 4000)
    config, before = small_audit(manifest), snapshot(manifest.parent)

    output = run_snakemake(tmp_path / "run", config, "check", succeeds=False).output
    for line in ("r000: missing", "r001: not audio", "r002: clipping"):
        assert f"{audio}/{line[:4]}.wav: recording {line}" in output
    assert "on_bad_recording: exclude" in output
    assert "Traceback" not in output

    config["on_bad_recording"] = "exclude"
    results = tmp_path / "run/results/audit"
    targets = ["check", "results/audit/features/mfcc/all.parquet", "results/audit/tables/flow.tsv"]
    output = run_snakemake(tmp_path / "run", config, *targets).output
    assert "warning: the cohort ill/imbalanced is too small to split" in output
    assert list(read_table(results / "excluded.tsv")["recording"]) == ["r000", "r001"]
    assert list(read_table(results / "decoding_faults.tsv")["recording"]) == ["r003"]
    assert "recording r004: no voice" in output
    assert list(read_table(results / "decoding_warnings.tsv")["recording"]) == ["r004"]
    assert read_table(results / "tables/flow.tsv")["n"].iloc[-1] == 2  # kept with a warning
    features = pd.read_parquet(results / "features/mfcc/all.parquet")
    assert (list(features.index), features.shape[1]) == (["r002", "r004", "r005", "r006"], 40)
    assert read_table(results / "tables/flow.tsv")["n"][:5].tolist() == [7, 1, 1, 1, 4]

    output = run_snakemake(tmp_path / "run", config, "audit", succeeds=False).output
    assert "voxaudit: the cohort ill/imbalanced is too small to split" in output
    assert "Traceback" not in output
    assert snapshot(manifest.parent) == before


def test_a_mistyped_key_is_one_sentence(tmp_path):
    output = run_snakemake(tmp_path, small_audit("m.csv", seed=[1]), succeeds=False).output
    assert "voxaudit: config: unknown key `audit.seed`; did you mean `seeds`?" in output
    assert "Traceback" not in output


def test_the_demo_refuses_to_replace_a_real_corpuss_results(tmp_path):
    demo = yaml.safe_load((ROOT / "config" / "config.yaml").read_bytes())
    run_snakemake(tmp_path, demo, "--dry-run")
    manifest = write_manifest(tmp_path / "corpus", 2)
    run_snakemake(tmp_path, small_audit(manifest), "results/audit/work/corpus.json")
    output = run_snakemake(tmp_path, demo, "--dry-run", succeeds=False).output
    assert "voxaudit: results/audit is from your own corpus" in output
