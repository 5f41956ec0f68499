"""Cross-validation with degraded copies, and what is said of it. All data are synthetic."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import balanced_accuracy_score, roc_auc_score, root_mean_squared_error
from sklearn.preprocessing import StandardScaler

from voxaudit.audit.augment import check_augment, copies
from voxaudit.audit.copies import stack_copies
from voxaudit.audit.design import Cell
from voxaudit.audit.tasks import with_tasks
from voxaudit.audit.validation import Validation, best_cells, learner_for
from voxaudit.errors import InputError, Skipped
from voxaudit.evaluation.augmentation import augmentation_table
from voxaudit.report.answers.augmentation import augmentation_sentences
from voxaudit.report.tables.augmentation import label_display, score_display
from voxaudit.tables.results import store
from voxaudit.workflow.config import load_schema, resolve_config
from workflows import ROOT

KEY, FOLDING = ("own", "all"), {"folds": 5, "repeats": 1, "seed": 0}
SETTINGS = {"logistic": {"C": [1]}, "ridge": {"alpha": [3]}}
SETTINGS["svm"] = {"C": [0.01, 100], "gamma": [0.1, 30]}
OUTCOMES = pytest.mark.parametrize("learner", ["logistic", "ridge"])


def corpus(learner="logistic", people=120, tasks=1):
    """The first feature tells most, and degrading ruins it. The second tells less, and lasts."""
    rng = np.random.default_rng(0)
    ill = np.repeat(np.arange(people) % 2, tasks)
    truth = ill if learner != "ridge" else 40 + 20 * ill + np.repeat(rng.random(people), tasks)
    names = pd.Index([f"r{n}" for n in range(len(ill))], name="recording")
    rows = pd.DataFrame({"recording": names, "truth": truth}, names.rename(None))
    rows["speaker"] = [f"s{n // tasks}" for n in range(len(rows))]
    listed = rows.assign(task=[f"task{n % tasks}" for n in range(len(rows))])
    clean = pd.DataFrame(rng.normal(size=(len(ill), 2)) + np.outer(ill, [4, 2.5]), names)

    def degraded():
        return clean + np.outer(rng.normal(6, 6, len(ill)), [1, 0])

    return with_tasks(rows, listed), clean, degraded


def validation(rows, features, *learners):
    settings = {name: SETTINGS[name] for name in learners}
    return Validation({KEY: features}, rows, settings, FOLDING, nested=True)


@OUTCOMES
def test_a_fold_equals_a_plain_fit_on_its_speakers_recordings_and_copies(learner):
    rows, clean, degraded = corpus(learner)
    versions = [clean, degraded(), degraded()]
    found, plain = (
        validation(rows, features, learner).predictions(Cell(*KEY, learner))
        for features in (stack_copies(clean, versions[1:]), clean)
    )
    assert found[["recording", "fold"]].equals(plain[["recording", "fold"]])
    for _, fold in found.groupby("fold"):
        seen = rows.drop(fold["recording"])
        x, y = pd.concat(v.loc[seen.index] for v in versions), np.tile(seen["truth"], 3)
        scaler, weights = StandardScaler().fit(x), np.repeat([0.5, 0.25, 0.25], len(seen))
        x, tested = scaler.transform(x), scaler.transform(clean.loc[fold["recording"]])
        if learner == "ridge":
            expected = Ridge(3).fit(x, y, weights).predict(tested)
            assert fold["predicted"].tolist() == pytest.approx(expected.clip(40, 70).tolist())
        else:
            model = LogisticRegression(class_weight="balanced").fit(x, y, weights)
            margins = model.decision_function(tested)
            odds = np.log(fold["risk"] / (1 - fold["risk"]))
            assert np.corrcoef(odds, margins)[0, 1] == pytest.approx(1, abs=1e-8)


@OUTCOMES
@pytest.mark.parametrize("tasks", [1, 2])
def test_it_bears_what_ruins_the_plain_model(learner, tasks):
    rows, clean, degraded = corpus(learner, tasks=tasks)
    unseen, errors = {KEY: degraded()}, []
    for features in (clean, stack_copies(clean, [degraded(), degraded()])):
        fits = validation(rows, features, learner).fold_fits(Cell(*KEY, learner))
        found = pd.concat(fit.predict(unseen, tested) for fit, tested in fits)
        assert sorted(found["speaker"]) == sorted(rows["speaker"].unique())
        errors.append((found["predicted"] - found["truth"]).abs().mean())
    assert errors[1] < 0.5 * errors[0]


@pytest.mark.parametrize("tasks", [1, 2])
def test_no_copy_gives_its_speaker_away_in_folds_trials_or_calibration(tasks):
    """The features are noise, and a narrow kernel would know a recording by its exact copy."""
    rows, clean, _ = corpus(tasks=tasks)
    noise = pd.DataFrame(np.random.default_rng(1).normal(size=(len(rows), 8)), clean.index)
    tried = validation(rows, stack_copies(noise, [noise]), "svm")
    fits = tried.fold_fits(Cell(*KEY, "svm"))
    found = pd.concat(fit.predict(tried.features, tested) for fit, tested in fits)
    assert roc_auc_score(found["truth"], found["score"]) < 0.65
    assert found["risk"].between(0.1, 0.9).all()
    assert tried.trial_scores()["merit"].mean() < 0.6


def test_the_promised_specificity_is_for_the_recordings_and_not_their_copies():
    rows, clean, _ = corpus(people=600)
    features = {KEY: stack_copies(clean, [clean + 2, clean + 4])}
    fit = learner_for(rows, SETTINGS, 0.9, True).fit(Cell(*KEY, "logistic"), features, rows)
    found = fit.predict(features, rows)
    assert found["flagged"][found["truth"] == 0].mean() == pytest.approx(0.1, abs=0.02)
    assert found["risk"].mean() == pytest.approx(0.5, abs=0.02)


def test_the_choice_goes_to_the_feature_that_bears_the_copies():
    rows, clean, degraded = corpus()
    stacked = stack_copies(clean, [degraded(), degraded()])
    for table, best in ((clean, "frail"), (stacked, "lasting")):
        features = {("frail", "all"): table[[0]], ("lasting", "all"): table[[1]]}
        trials = Validation(features, rows, {"logistic": {"C": [1]}}, FOLDING).trial_scores()
        assert set(best_cells(trials, ["logistic"])["feature"]) == {best}


def test_a_recording_that_lacks_a_copy_is_named():
    _, clean, _ = corpus()
    with pytest.raises(InputError, match="recording r7 was readable for only some"):
        stack_copies(clean, [clean, clean.drop("r7")])


@OUTCOMES
def test_the_table_and_the_sentence_say_where_it_helps_and_hurts(learner, tmp_path):
    rows, rng, scored = corpus(learner)[0], np.random.default_rng(0), learner == "ridge"

    def predictions(error):
        score = rows["truth"] + rng.normal(0, error, len(rows))
        decided = {"score": score, "predicted": 1 * (score > 0.5)}
        return rows.assign(**({"predicted": score} if scored else decided))

    def files(name, *tables):
        for number, table in enumerate(tables):
            store(table, tmp_path / f"{name}{number}.tsv")
        return [tmp_path / f"{name}{number}.tsv" for number in range(2)]

    good, bad = predictions(0.2), predictions(3)
    perturbed = [t.assign(perturbation="telephone") for t in (bad, good[::-1])]
    external = {"2020": files("there", good, bad), "gone": files("gone", *[Skipped("no")] * 2)}
    if not scored:
        external["controls"] = files("controls", *[good[good["truth"] == 0]] * 2)
    table = augmentation_table(files("own", good, good), files("line", *perturbed), external)

    metric = "rmse" if scored else "uar"
    measure = root_mean_squared_error if scored else balanced_accuracy_score
    high, low = (measure(t["truth"], t["predicted"]) for t in (good, bad))
    found = table[table["metric"] == metric][["plain", "augmented", "change"]].to_numpy()
    expected = [[high, high, 0], [low, high, high - low], [high, low, low - high]]
    np.testing.assert_allclose(found[:3], expected, atol=1e-9)
    results = SimpleNamespace(has=bool, table=lambda name: table, is_scored=scored)
    (sentence,) = augmentation_sentences(results)
    assert sentence.endswith("help with a telephone line, but it is shown to hurt on 2020.")
    cells = (score_display if scored else label_display)(table).cells
    assert list(cells["Tested"][:3]) == [
        "on the audio as it is",
        "with a telephone line",
        "on 2020",
    ]
    assert cells[f"Δ {metric.upper()}"][:3].str.endswith("*").tolist() == [False, True, True]


def audit(**keys):
    own = {"corpus": {"format": "manifest", "path": "people.csv", "label": "ill"}, **keys}
    return resolve_config({"audit": own}, load_schema(ROOT / "workflow/schemas"))["audit"]


def test_it_is_tested_with_the_kinds_that_it_trains_on_unless_others_are_named():
    assert audit(augment=["noise", "level"])["perturbations"] == ["noise", "level"]
    assert audit(augment=["noise"], perturbations=[])["perturbations"] == []
    assert not copies(audit()) and len(copies(audit(augment=["noise"], augment_copies=2))) == 2


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"feature_tables": {"mine": "mine.csv"}}, "feature table `mine` cannot be augmented"),
        ({"models": {"mine": "mine.py:score"}}, "own model `mine` cannot be augmented"),
        ({"mitigation": {"methods": ["erasure"]}}, "cannot go with `mitigation`"),
    ],
)
def test_what_cannot_be_augmented_is_refused(keys, words):
    check_augment(audit(**keys))
    with pytest.raises(InputError, match=words):
        check_augment(audit(augment=["noise"], **keys))
