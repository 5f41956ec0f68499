"""A named headline, of an encoder's fusion and then of a feature table, beside a classifier."""

import numpy as np
import pandas as pd
import pytest
import soundfile

from corpus_fixtures import small_audit, write_manifest
from encoder_fixtures import small_classifier, small_encoder
from voxaudit.errors import InputError
from voxaudit.saved.command import score_recordings
from voxaudit.tables import read_table
from voxaudit.user_models.classifier import load_classifier
from workflows import run_snakemake

pytestmark = pytest.mark.workflow
THEIRS = "results/audit/external/2024/headline.tsv"


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("named")
    main, other = (
        write_manifest(folder / "main", 16),
        write_manifest(folder / "other", 6, seconds=1),
    )
    rows = pd.concat(
        [pd.read_csv(main).assign(corpus=""), pd.read_csv(other).assign(corpus="2024")]
    )
    own = rows[["corpus", "recording"]].assign(f0=np.random.default_rng(0).normal(rows["ill"]))
    own.to_csv(folder / "own.csv", index=False)
    own[16:].to_csv(folder / "new.csv", index=False)
    config = small_audit(
        main,
        encoders={"tiny": small_encoder(folder / "tiny", "hubert", 1)},
        features=["tiny_fusion"],
        layers=[0, 1],
        denoise=True,
        normalise=True,
        feature_tables={"own": "own.csv"},
        models={"7": small_classifier(folder / "classifier", ["0", "1"])},
        external={
            "2024": {"format": "manifest", "path": str(other), "label": "ill", "same_ids": False}
        },
        audited=[{"feature": "tiny_fusion", "classifier": "svm"}],
        cross_validation={"folds": 2, "repeats": 1},
        exact_model=True,
    )
    run_snakemake(folder, config, "model", THEIRS, "results/audit/tables/models.tsv")
    return folder, config


def test_a_classifier_hears_the_uncleaned_audio_beside_the_named_headline(project):
    folder = project[0]
    rows = read_table(folder / "results/audit/models.tsv")
    samples = soundfile.read(folder / "main/audio/r000.wav", dtype="float32")[0]
    assert rows["score"][0] == pytest.approx(
        load_classifier(folder / "classifier", 1)(samples), abs=1e-3
    )
    models = read_table(folder / "results/audit/tables/models.tsv")
    assert models[["feature", "headline"]].to_numpy().tolist() == [
        ["tiny_fusion", True],
        ["7", False],
    ]


def test_a_saved_fusion_gives_the_workflows_scores_with_its_own_encoder_only(project):
    folder = project[0]
    ours = score_recordings(folder / "results", [folder / "other/audio"])
    assert list(ours["score"]) == pytest.approx(
        list(read_table(folder / THEIRS)["score"]), abs=1e-4
    )
    other = small_encoder(folder / "another", "hubert", 2)
    with pytest.raises(InputError, match="not the encoder that the model was trained on"):
        score_recordings(folder / "results", [folder / "other/audio"], other)


def test_a_feature_table_as_the_headline(project):
    folder, config = project
    named = {"features": ["own"], "audited": [{"feature": "own", "classifier": "svm"}]}
    config["audit"] |= named | {"perturbations": ["level"], "exact_model": False}
    tables = [f"results/audit/tables/{name}.tsv" for name in ("privacy", "perturbations")]
    run_snakemake(folder, config, "model", THEIRS, *tables)
    ours = score_recordings(folder / "results", [folder / "new.csv"])
    assert list(ours["score"]) == pytest.approx(
        list(read_table(folder / THEIRS)["score"]), abs=1e-5
    )
    assert "holds no participant" in (folder / "results/audit/model/README.md").read_text("utf-8")
    assert all("feature table" in (folder / table).read_text() for table in tables)
