"""Training on degraded copies, from the config to the table and the saved model."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from corpus_fixtures import write_manifest, write_voice
from voxaudit.saved.audit import predict
from voxaudit.saved.folder import load_model
from voxaudit.tables import read_table
from workflows import run_snakemake

pytestmark = pytest.mark.workflow
FEATURES = "features/mfcc/all.parquet"


def write_corpus(folder, count):
    return {"format": "manifest", "path": str(write_manifest(folder, count, seconds=0.6))}


@pytest.fixture(scope="module")
def audit(tmp_path_factory):
    folder = tmp_path_factory.mktemp("augment")
    main, other = (
        write_corpus(folder / name, count) | {"label": "ill"}
        for name, count in (("main", 24), ("other", 12))
    )
    for n, path in enumerate(sorted((folder / "other/audio").iterdir())):  # other people
        write_voice(path, 100 + n, ill=bool(n % 2), seconds=0.6)
    settings = {
        "corpus": main,
        "external": {"other": other | {"same_ids": False}},
        "features": ["mfcc"],
        "classifier_settings": {"logistic": {"C": [0.1]}},
        "augment": ["noise"],
        "augment_copies": 1,
        "noise_snrs": [5],
        "cross_validation": {"repeats": 1},
    }
    targets = ["results/audit/tables/augmentation.tsv", "model"]
    run_snakemake(folder, {"shards": 1, "audit": settings}, *targets)
    return folder / "results/audit"


def test_the_external_corpus_and_the_saved_model_get_the_fit_with_the_copies(audit):
    clean, copy, theirs = (
        pd.read_parquet(audit / place / FEATURES) for place in ("", "copies/1", "external/other")
    )
    # Half the weight in each row is as half the `C`.
    for place, seen, c in (("plain", clean, 0.1), ("", pd.concat([clean, copy]), 0.05)):
        model = make_pipeline(StandardScaler(), LogisticRegression(C=c))
        margins = model.fit(seen, np.arange(len(seen)) % 2).decision_function(theirs)
        risks = read_table(audit / "external/other" / place / "headline.tsv")["risk"]
        assert np.corrcoef(np.log(risks / (1 - risks)), margins)[0, 1] == pytest.approx(1, abs=1e-5)
    saved = load_model(audit / "model")
    assert saved.facts["augment"] == ["noise"]
    found = predict(saved, theirs.to_numpy())["risk"]
    assert found.tolist() == pytest.approx(risks.tolist(), abs=1e-4)


def test_the_table_sets_both_models_predictions_side_by_side(audit):
    table = read_table(audit / "tables/augmentation.tsv").query("metric == 'uar'")
    assert table["perturbation"].fillna(table["corpus"]).tolist()[1:] == ["noise_5db", "other"]
    validated = "work/validated/ill/imbalanced/nested.tsv"
    files = [("", validated), ("", "perturbed.tsv"), ("external/other", "headline.tsv")]
    for (_, row), (place, name) in zip(table.iterrows(), files, strict=True):
        plain, augmented = (read_table(audit / place / model / name) for model in ("plain", ""))
        assert plain.filter(["recording", "fold"]).equals(augmented.filter(["recording", "fold"]))
        assert not np.allclose(plain["score"], augmented["score"])
        uars = [balanced_accuracy_score(t["truth"], t["predicted"]) for t in (plain, augmented)]
        assert [row["plain"], row["augmented"]] == pytest.approx(uars)
