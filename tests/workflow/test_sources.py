"""Other corpora, a feature table, a supplied model and changed audio, through Snakemake."""

import json
import re
import runpy
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import soundfile
import soxr
import yaml
from sklearn.metrics import recall_score, roc_auc_score

from corpus_fixtures import small_audit, tone, write_audio, write_manifest
from marked_corpus import MARK, members_holding, read_members
from paper_checks import check_archived
from reports import check_pages, pages_in, text_of
from voxaudit.audio import perturb
from voxaudit.cli import main
from voxaudit.tables import read_table
from workflows import ROOT, run_snakemake

pytestmark = pytest.mark.workflow
MANUAL = (ROOT / "docs" / "your-model.md").read_text(encoding="utf-8")


def example(language, holding):
    (block,) = [b for b in re.findall(rf"```{language}\n(.*?)```", MANUAL, re.S) if holding in b]
    assert len(block.splitlines()) <= 5
    return block


def table(folder, name):
    return read_table(folder / f"results/audit/tables/{name}.tsv")


def text(folder):
    check_pages(pages_in(folder / "results"))
    return text_of(folder / "results")


def external(manifest, **changes):
    rows = pd.read_csv(manifest).assign(**changes)
    rows.to_csv(manifest, index=False)
    return {"format": "manifest", "path": str(manifest), "label": "ill"}


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """`reversed` has the main corpus's kind of voices under the other label. `phone` has patients
    only, at 8 kHz, and under the main corpus's IDs."""
    folder = tmp_path_factory.mktemp("trained")
    data = folder / f"{MARK}-data"
    manifest = write_manifest(data / "main", 36)
    rows = pd.read_csv(manifest)
    sites = np.where(
        (rows.index < 12) & (rows["ill"] == 1), "ward", np.where(rows.index % 3, "north", "south")
    )
    sites[rows.index >= 24] = "east"
    rows.assign(site=sites).to_csv(manifest, index=False)

    other = write_manifest(data / "reversed", 20, seconds=1.3)
    ids = {"recording": lambda t: MARK + t["recording"], "speaker": lambda t: MARK + t["speaker"]}
    phone = write_manifest(data / "phone", 12, seconds=2.5)
    for path in (data / "phone/audio").iterdir():
        write_audio(path, soxr.resample(soundfile.read(path)[0], 16_000, 8000), 8000)
    pd.read_csv(phone).query("ill == 1").drop(columns="gender").to_csv(phone, index=False)

    noise = np.random.default_rng(0).normal(size=(37, 2))
    noise[0, 0] = np.nan
    own = pd.DataFrame(noise, columns=["jitter", "shimmer"])
    own.assign(recording=[*rows["recording"], "stray"]).to_csv(data / "praat.csv", index=False)
    config = small_audit(
        manifest,
        replication=False,
        subgroups=["gender", "site"],
        cross_validation={"hold_out": "site"},
        dataset_configs=["imbalanced"],
        feature_tables={"praat": str(data / "praat.csv")},
        perturbations=["noise", "level"],
        noise_snrs=[0],
        normalise=True,
        external={
            "reversed": external(other, ill=lambda t: 1 - t["ill"], **ids),
            "phone": external(phone) | {"same_ids": False},
        },
    )
    run = run_snakemake(folder, config, "all", "model", "publish", "check")
    return folder, data, config, run.output


def test_an_external_corpus_with_its_signal_reversed_scores_under_chance(trained):
    folder = trained[0]
    found = table(folder, "external").set_index(["corpus", "metric"])
    rows = read_table(folder / "results/audit/external/reversed/headline.tsv")
    assert found.at[("reversed", "auc"), "value"] == pytest.approx(
        roc_auc_score(rows["truth"], rows["score"])
    )
    assert found.at[("reversed", "auc"), "high"] < 0.5
    assert found.loc["phone", "value"].notna().tolist() == [True, False, False, False]
    assert "Not shown on reversed." in text(folder)
    assert "so its ranking is worse than chance" in text(folder)
    analysed = table(folder, "external_flow").query("stage == 'analysed'")
    assert analysed.set_index("corpus")["n"].to_dict() == {"phone": 6, "reversed": 20}
    assert set(table(folder, "external_gaps")["corpus"]) >= {"reversed"}
    assert table(folder, "external_adjusted").query("corpus == 'phone'")["confound"].tolist() == [
        "age",
        "recording",
        "all",
    ]


def test_unlike_audio_and_a_tables_faults_are_warned_of(trained):
    warned = table(trained[0], "external_differences").query("warned")
    assert warned[["corpus", "aspect"]].to_numpy().tolist() == [
        ["phone", aspect] for aspect in ("bandwidth", "length")
    ]
    assert "needs a column `corpus`" in trained[3]
    assert "recording stray: extra row in the feature table praat" in trained[3]


def test_each_site_is_left_out_in_turn(trained):
    rows = read_table(trained[0] / "results/audit/headline.tsv")
    assert rows.groupby("fold")["left_out"].unique().explode().tolist() == [
        "east",
        "north",
        "south",
        "ward",
    ]
    ward = table(trained[0], "hold_out").query("left_out == 'ward'")["value"]
    assert ward.iloc[0] == rows.query("left_out == 'ward'")["predicted"].mean()
    assert ward.iloc[1:].isna().all()


def test_noise_flips_decisions_and_a_level_that_is_normalised_away_does_not(trained):
    folder = trained[0]
    before, after = (
        read_table(folder / f"results/audit/{n}.tsv") for n in ("headline", "perturbed")
    )
    noisy = before.merge(after.query("perturbation == 'noise_0db'"), on="recording")
    change = table(folder, "perturbations").set_index(["perturbation", "metric"])["change"]
    assert change["noise_0db", "flipped"] == pytest.approx(
        (noisy["predicted_x"] != noisy["predicted_y"]).mean()
    )
    rates = [recall_score(noisy["truth_x"], noisy[f"predicted_{side}"]) for side in "xy"]
    assert change["noise_0db", "sensitivity"] == pytest.approx(rates[1] - rates[0])
    assert change["noise_0db", "flipped"] > 0.3
    assert change["level", "flipped"] == 0
    assert "With noise at 0 dB SNR, its" in text(folder)


def test_a_saved_model_gives_the_workflows_scores_in_a_new_process_and_folder(trained, tmp_path):
    folder, data, *_ = trained
    shutil.copytree(folder / "results/audit/model", tmp_path / "kept")
    audio = [data / "reversed/audio", data / "phone/audio/r001.wav"]
    command = [sys.executable, "-m", "voxaudit.cli", "score", "kept", *audio, "--out", "scores.tsv"]
    printed = subprocess.run(
        command, cwd=tmp_path, check=True, capture_output=True, text=True
    ).stdout
    ours = read_table(tmp_path / "scores.tsv")
    theirs = read_table(folder / "results/audit/external/reversed/headline.tsv")
    columns = ["score", "predicted", "risk", "flagged"]
    # The saved SVM is a copy without the participants, which is close and not exact.
    assert ours[columns][:20].to_numpy() == pytest.approx(theirs[columns].to_numpy(), abs=5e-4)
    assert not ours["warnings"][:20].astype(str).str.contains("unlike").any()
    assert "Warning, for 1 of 21 recordings: the bandwidth is unlike" in printed
    assert "for research" in printed
    assert "for research" in (tmp_path / "kept/README.md").read_text(encoding="utf-8")


def test_score_names_what_it_cannot_use_and_loses_nothing(trained, tmp_path, capsys):
    model = shutil.copytree(trained[0] / "results/audit/model", tmp_path / "kept")
    good, bad, out = trained[1] / "main/audio/r000.wav", tmp_path / "bad.wav", tmp_path / "out.csv"
    bad.write_text("no audio")
    assert main(["score", str(model), str(good), str(bad), "--out", str(out)]) == 1
    assert pd.read_csv(out)["score"].notna().tolist() == [True, False]
    assert main(["score", str(model), str(good), "--out", str(bad)]) == 1
    assert bad.read_text() == "no audio"
    (model / "weights.safetensors").write_bytes(b"cut")
    assert main(["score", str(model), str(good), "--out", str(out)]) == 1
    facts = json.loads((model / "model.json").read_bytes())
    (model / "model.json").write_text(json.dumps(facts | {"format": 99}))
    assert main(["score", str(model), str(good), "--out", str(out)]) == 1
    printed = "".join(capsys.readouterr())
    assert all(words in printed for words in ("bad.wav: not scored", "damaged", "format is 99"))


def test_the_archive_holds_no_path_or_id_of_any_source_and_no_model(trained):
    members = read_members(trained[0] / "results/publication.zip")
    assert "published/audit/tables/external.tsv" in members
    assert not members_holding(members, MARK)
    assert not [name for name in members if name.endswith((".safetensors", "model.json"))]
    assert "praat" in json.loads(members["provenance.json"])["feature_tables"]


def test_an_external_corpus_teaches_the_model_nothing(trained):
    folder, data, config, _ = trained
    target = "results/audit/external/reversed/headline.tsv"
    before, rows = read_table(folder / target), pd.read_csv(data / "reversed/manifest.csv")
    rows.assign(ill=1 - rows["ill"])[:9].to_csv(data / "reversed/manifest.csv", index=False)
    jobs = run_snakemake(folder, config, target).jobs
    assert not (jobs["audit_trials"] or jobs["cross_validate"])
    columns = ["score", "predicted", "flagged"]
    pd.testing.assert_frame_equal(read_table(folder / target)[columns], before[columns][:9])


@pytest.fixture(scope="module")
def supplied(tmp_path_factory):
    """The manual's examples. Everyone says the same, and one site, with most patients, is noisy."""
    folder, rng, rows = tmp_path_factory.mktemp("supplied"), np.random.default_rng(0), []
    for n in range(152):
        noisy, person = n % 2, n - 20 * (120 <= n < 140)
        ill = noisy ^ (person // 2 % 4 == 0)
        sound = np.r_[tone(0.4, 200 + n), np.zeros(9600)]
        floor = 0.001 * (1 + 4 * noisy) * np.random.default_rng(person).uniform(0.8, 1.2)
        write_audio(folder / f"r{n}.wav", sound + rng.normal(0, floor, len(sound)))
        rows.append((f"r{n}.wav", f"s{person}", int(ill), "ab"[noisy]))
    manifest = pd.DataFrame(rows, columns=["path", "speaker", "diagnosis", "site"])
    manifest, strangers = manifest[:140], manifest[140:]
    manifest.to_csv(folder / "recordings.csv", index=False)
    pd.concat([manifest[:10], strangers]).to_csv(folder / "again.csv", index=False)
    own = {
        "recording": manifest["path"],
        "f0": rng.normal(size=140),
        "copy": 3 * manifest["diagnosis"],
        "grade": 9 * manifest["diagnosis"] + rng.normal(size=140),
    }
    pd.DataFrame(own).to_csv(folder / "praat.csv", index=False)
    (folder / "my_model.py").write_text(example("python", "def score"), encoding="utf-8")
    audit = yaml.safe_load(example("yaml", "feature_tables"))["audit"]
    audit |= yaml.safe_load(example("yaml", "my_model.py:score}"))["audit"]
    quick = {"classifiers": ["logistic"], "cross_validation": {"repeats": 1}}
    audit |= quick | {
        "dataset_configs": ["imbalanced", "matched"],
        "perturbations": ["noise"],
        "noise_snrs": [10],
        "normalise": True,
    }
    audit["external"] = {"again": audit["corpus"] | {"path": "again.csv"}}
    config = {"shards": 1, "audit": audit}
    run_snakemake(folder, config, "all", "publish")
    return folder, config


def test_a_model_that_reads_only_the_noise_floor_is_caught(supplied):
    folder, page = supplied[0], text(supplied[0])
    rows = read_table(folder / "results/audit/headline.tsv")
    assert (len(rows), set(rows["feature"]), "fold" in rows) == (140, {"mine"}, False)
    overall = table(folder, "overall").query("headline").set_index("metric")
    shares = 1 / rows.groupby("speaker")["speaker"].transform("size")
    assert overall.at["auc", "value"] == pytest.approx(
        roc_auc_score(rows["truth"], rows["score"], sample_weight=shares)
    )
    assert overall.at["auc", "above_chance"]
    assert table(folder, "adjusted")["verdict"].iloc[-1] == "not shown"
    assert table(folder, "matched").query("metric == 'auc'")["above_chance"].tolist() == [
        True,
        False,
    ]
    assert "The sound of the pauses alone predicts the label" in page
    assert "With noise at 10 dB SNR, its" in page
    assert "voxaudit cannot know whom mine was trained on" in page
    assert table(folder, "retest")["icc"][0] > 0.9


def test_the_paper_on_a_supplied_model_claims_no_training(supplied, tmp_path):
    members = read_members(supplied[0] / "results/publication.zip")
    text = check_archived(members, tmp_path, at_least=70)
    assert "never refitted" in text["Methods"] and "pooled by rank" not in text["Methods"]
    assert "whom the supplied model was trained on" in text["Limitations"]


def test_a_model_hears_the_recording_as_it_came_though_the_audit_normalises(supplied):
    folder = supplied[0]
    samples = soundfile.read(folder / "r0.wav", dtype="float32")[0]
    score = runpy.run_path(folder / "my_model.py")["score"]
    for place, heard in {
        "": samples,
        "external/again": samples,
        "perturbed/noise_10db": perturb.noise(samples, 10),
    }.items():
        scores = read_table(folder / "results/audit" / place / "work/scored/mine/0.tsv")
        found = scores.set_index("recording").at["r0", "score"]
        assert found == pytest.approx(score(heard), abs=0.01), place


def test_speakers_of_the_main_corpus_are_left_out_of_an_external_one_and_counted(supplied):
    folder = supplied[0]
    tested = read_table(folder / "results/audit/external/again/headline.tsv")
    assert set(tested["speaker"]) == {f"s{n}" for n in range(140, 152)}
    counts = table(folder, "external_flow").set_index("stage")["n"]
    assert counts[["found", "left out on reading", "analysed"]].tolist() == [22, 10, 12]
    assert "10 of its 22 speakers are in the main corpus too, and are left out" in text(folder)


def test_a_copy_of_the_label_is_left_out_and_a_feature_that_is_too_good_is_warned_of(supplied):
    stored = pd.read_parquet(supplied[0] / "results/audit/features/praat/all.parquet")
    assert list(stored) == ["f0", "grade"]
    assert "“copy” is a copy of the label" in text(supplied[0])
    assert "A feature may be the label: the column “grade” of praat" in text(supplied[0])
    assert "praat" in set(table(supplied[0], "signal")["feature"])
    config = read_members(supplied[0] / "results/publication.zip")["config/config.yaml"].decode()
    assert not re.search(r"my_model|praat\.csv|recordings\.csv", config)


@pytest.mark.parametrize(
    ("body", "message"),
    [("float('nan')", "it returned nan"), ("1 / 0", "ZeroDivisionError: division by zero")],
)
def test_an_edited_model_is_run_again_and_its_failure_names_the_recording(supplied, body, message):
    folder, config = supplied
    (folder / "my_model.py").write_text("from helper import score\n")
    (folder / "helper.py").write_text(f"def score(samples):\n    return {body}\n")
    output = run_snakemake(folder, config, "results/audit/models.tsv", succeeds=False).output
    assert f"the model mine fails on recording r0: {message}" in output


def test_the_manuals_table_of_predictions(tmp_path):
    rows = [
        f"{side}{n},{t},{t},{0.2 + 0.6 * t},{40 + n},female"
        for n in range(6)
        for t, side in enumerate("cp")
    ]
    lines = example("sh", "voxaudit evaluate predictions.csv").splitlines()
    header = lines[1].removeprefix("# ")
    (tmp_path / "predictions.csv").write_text("\n".join([header, *rows]))
    command = lines[-1].replace("voxaudit", f"{sys.executable} -m voxaudit.cli")
    subprocess.run(command, shell=True, check=True, cwd=tmp_path)
    assert "Does it work?" in (tmp_path / "evaluation/report.html").read_text(encoding="utf-8")
