"""What users publish, made by the workflow's tuned paths and again in the plain way."""

import numpy as np
import pandas as pd
import pytest
import soundfile
import torch
import transformers
from safetensors.torch import load_file
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC

from corpus_fixtures import small_audit, write_manifest
from encoder_baseline import MODEL, plain_extractor
from nusd.reference import Reference
from voxaudit.nusd.training import Cohort, Recipe, Trainer
from voxaudit.tables import read_table
from workflows import run_snakemake

pytestmark = pytest.mark.workflow
SEGMENT = 4096
VARIANTS = {"narrow": {"dimensions": 3}, "main": {"components": 2}, "noisy": {"noise": 0.5}}


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    """Only some patients can be heard, so that the scores differ."""
    folder = tmp_path_factory.mktemp("corpus")
    manifest = write_manifest(folder, 24, audible=lambda row: row["number"] % 3)
    for path in folder.glob("audio/*"):
        samples, rate = soundfile.read(path)
        soundfile.write(path, samples - samples.mean(), rate, "FLOAT")
    return manifest, {p.stem: soundfile.read(p, dtype="f4")[0] for p in folder.glob("audio/*")}


def test_the_audits_features_and_predictions(corpus, tmp_path):
    manifest, audio = corpus
    # With one pair of settings, the order of the inner folds cannot matter.
    svm = {"C": [100], "gamma": [0.001]}
    config = small_audit(
        manifest, features=["wav2vec2"], layers=[9], seeds=[0], classifier_settings={"svm": svm}
    )
    target = "results/audit/predictions/ill/imbalanced/wav2vec2/9/svm/0.tsv"
    run_snakemake(tmp_path, config, target)

    extract = plain_extractor(
        transformers.Wav2Vec2Model.from_pretrained(MODEL),
        transformers.Wav2Vec2FeatureExtractor.from_pretrained(MODEL),
    )
    people = pd.read_csv(manifest, index_col="recording")
    features = pd.DataFrame([extract(audio[name])["9"] for name in people.index], people.index)
    stored = pd.read_parquet(tmp_path / "results/audit/features/wav2vec2/9.parquet")
    np.testing.assert_allclose(stored.loc[people.index], features, atol=1e-4)

    ours = read_table(tmp_path / target).set_index("recording")
    training = people.index.difference(ours.index)
    scaled = MinMaxScaler().fit(features.loc[training]).transform
    search = GridSearchCV(SVC(), svm)
    search.fit(scaled(features.loc[training]), people.loc[training, "ill"])
    tested = scaled(features.loc[ours.index])
    np.testing.assert_allclose(ours["score"], search.decision_function(tested), atol=5e-3)
    assert ours["predicted"].tolist() == search.predict(tested).tolist()


@pytest.fixture(scope="module")
def nusd(corpus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("nusd")
    study = {
        "corpus": {"format": "manifest", "path": str(corpus[0]), "label": "ill"},
        **{"models": ["ecapa"], "betas": [], "seeds": [3], "epochs": 2, "segment_seconds": 0.256},
        "variants": {name: {"model": "ecapa"} | keys for name, keys in VARIANTS.items()},
    }
    run_snakemake(folder, {"shards": 1, "nusd": study}, "results/nusd/tables/table2.tsv")
    return folder / "results/nusd"


def plain_network(corpus, nusd, setting, weights="weights"):
    table = read_table(nusd / "work/cohort.tsv")
    columns = (table[name].to_numpy() for name in ("speaker", "truth", "set"))
    cohort = Cohort(table["recording"].tolist(), *columns, corpus[1].__getitem__)
    dimensions = VARIANTS.get(setting, {}).get("dimensions")
    recipe = Recipe("ecapa", 3, 2, 5e-3, None, SEGMENT, dimensions=dimensions)
    reference = Reference(Trainer(recipe, cohort))
    stored = load_file(nusd / f"runs/ecapa/{setting}/3/{weights}.safetensors")
    reference.load({name: stored[name] for name in Trainer(recipe, cohort).network.state_dict()})
    return reference


def stored_and_plain_embeddings(corpus, nusd, setting):
    stored = pd.read_parquet(nusd / f"runs/ecapa/{setting}/3/embeddings.parquet")
    embed = plain_network(corpus, nusd, setting).whole_recording
    plain = [embed(corpus[1][recording])[0][order] for _, recording, order in stored.index]
    return stored.to_numpy(), np.array(plain)


@pytest.mark.parametrize("setting", ["baseline", "narrow"])
def test_nusds_votes_and_embeddings(corpus, nusd, setting):
    for weights, epoch in (("weights", "selected"), ("weights_last", "last")):
        score = plain_network(corpus, nusd, setting, weights).whole_recording
        ours = read_table(nusd / f"predictions/ecapa/{setting}/{epoch}.tsv")
        votes = [(score(corpus[1][name])[1] > 0).mean() for name in ours["recording"]]
        np.testing.assert_allclose(ours["score"], votes)
    stored, plain = stored_and_plain_embeddings(corpus, nusd, setting)
    np.testing.assert_allclose(stored, plain[:, : 3 if setting == "narrow" else None], atol=1e-3)


def test_principal_components_are_all_that_the_label_and_the_attackers_get(corpus, nusd):
    reference = plain_network(corpus, nusd, "main")
    with torch.no_grad():
        reference.network.eval()
        training = reference.embedding(reference.segments).numpy()
    axes = np.linalg.svd(training - training.mean(axis=0))[2][:2]

    def project(embeddings):
        return (embeddings - training.mean(axis=0)) @ axes.T

    stored, plain = stored_and_plain_embeddings(corpus, nusd, "main")
    np.testing.assert_allclose(np.abs(stored), np.abs(project(plain)), atol=1e-2)
    labels = reference.cohort.labels[reference.spans[:, 0]]
    head = LogisticRegression(class_weight="balanced").fit(project(training), labels)
    ours = read_table(nusd / "predictions/ecapa/main/selected.tsv")
    embeddings = (reference.whole_recording(corpus[1][name])[0] for name in ours["recording"])
    np.testing.assert_allclose(ours["score"], [head.predict(project(e)).mean() for e in embeddings])


def test_the_attackers_get_noise_of_the_configured_size(corpus, nusd):
    reference = plain_network(corpus, nusd, "noisy")
    with torch.no_grad():
        reference.network.eval()
        training = reference.embedding(reference.segments).numpy()
    stored, plain = stored_and_plain_embeddings(corpus, nusd, "noisy")
    noise = (stored - plain + training.mean(axis=0)) / training.std(axis=0)
    assert (noise.mean(), noise.std(axis=0).mean()) == pytest.approx((0, 0.5), abs=0.04)
    assert set(read_table(nusd / "tables/table2.tsv")["setting"]) > set(VARIANTS)
