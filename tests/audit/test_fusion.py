import numpy as np
import pandas as pd
import pytest

from voxaudit.audit.inputs import layer_weights, training_data
from voxaudit.audit.paper.grid import predict, split_cohort
from voxaudit.features.stored import stack_layers
from voxaudit.stats.rates import uar

SVM = "svm", {"C": [1, 10], "gamma": [0.1]}


def invent(effects, count=120, width=40):
    """A layer for each effect. Each is ten times the last in scale, which must not matter."""
    rng = np.random.default_rng(0)
    names, truth = [f"r{i}" for i in range(count)], np.arange(count) % 2
    layers = {
        str(k): pd.DataFrame(10**k * (rng.normal(size=(count, width)) + d * truth[:, None]), names)
        for k, d in enumerate(effects)
    }
    cohort = pd.DataFrame({"recording": names, "speaker": names, "truth": truth}, names)
    return cohort, layers


def test_the_weight_goes_to_the_layer_with_the_signal_though_all_fit_the_training_set():
    cohort, layers = invent([0, 0.5, 0], count=60, width=200)
    weights = layer_weights(training_data(stack_layers(layers), cohort, "speaker"), 3)
    assert weights.sum() == pytest.approx(1)
    assert weights.min() >= 0
    assert weights[1] > 0.8


def test_fusing_layers_with_independent_noise_beats_each_of_them():
    cohort, layers = invent([0.3, 0.3, 0.3, 0], count=400)
    rows = split_cohort(cohort, cohort, "speaker", 0)

    def score(features):
        table = predict(features, *rows, *SVM)
        return uar(table["truth"].to_numpy(), table["predicted"].to_numpy())

    assert score(stack_layers(layers)) > max(map(score, layers.values())) + 0.05


def test_the_weights_never_see_a_test_row():
    cohort, layers = invent([0.4, 0.2])
    features = stack_layers(layers)
    training, unseen = split_cohort(cohort, cohort, "speaker", 0)
    before = predict(features, training, unseen, *SVM)["score"]
    features.loc[unseen.index[1:], "1"] = 1e6
    after = predict(features, training, unseen.assign(truth=1 - unseen["truth"]), *SVM)["score"]
    assert after.iloc[0] == before.iloc[0]
    assert not np.allclose(after, before)
