from itertools import combinations

import numpy as np
import pytest
import torch
from scipy.spatial.distance import cdist, pdist

from voxaudit.nusd import layers as module
from voxaudit.nusd.layers import gdv


def gaussians(variance, seed=0):
    labels = np.repeat([0, 1], 1000)
    noise = np.random.default_rng(seed).normal(scale=variance**0.5, size=(2000, 2))
    return noise + labels[:, None], labels


def test_exact_values():
    labels = np.array([0, 0, 1, 1])
    assert gdv(np.array([0, 0, 1, 1]), labels) == pytest.approx(-1)
    assert gdv(np.array([0, 1, 4, 5]), labels) == pytest.approx(-0.7276069, abs=1e-7)


def test_gaussians():
    assert gdv(*gaussians(0.04)) == pytest.approx(-0.714, abs=0.009)
    assert gdv(*gaussians(1)) == pytest.approx(-0.134, abs=0.024)


def test_shuffled_labels_and_duplicated_dimensions():
    points, labels = gaussians(0.04)
    assert gdv(points, np.random.default_rng(0).permutation(labels)) == pytest.approx(0, abs=0.005)
    assert gdv(np.hstack([points, points]), labels) == pytest.approx(gdv(points, labels))


def test_blocks_give_the_definition_and_bound_the_memory(monkeypatch):
    rng = np.random.default_rng(0)
    labels = rng.choice(["007", "7", "NA"], 100, p=[0.6, 0.3, 0.1])
    points = rng.normal(size=(100, 4)) + (labels == "7")[:, None]
    z = 0.5 * (points - points.mean(axis=0)) / points.std(axis=0)
    classes = [z[labels == label] for label in np.unique(labels)]
    within = np.mean([pdist(members).mean() for members in classes])
    between = np.mean([cdist(a, b).mean() for a, b in combinations(classes, 2)])

    sizes, plain = [], torch.cdist
    monkeypatch.setattr(module, "BLOCK", 32)
    monkeypatch.setattr(torch, "cdist", lambda a, b: sizes.append(len(a) * len(b)) or plain(a, b))
    with_constant = np.column_stack([points, np.full(100, 0.1)])
    assert gdv(with_constant, labels) == pytest.approx((within - between) / 5**0.5, abs=1e-9)
    assert max(sizes) == 32 * 32


def test_classes_of_one_point_are_left_out():
    assert gdv(np.array([0, 0, 1, 1, 9]), np.array([0, 0, 1, 1, 2])) == pytest.approx(-1)
    assert np.isnan(gdv(np.arange(3), np.arange(3)))
