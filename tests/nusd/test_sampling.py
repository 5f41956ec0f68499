import numpy as np
import pytest

from voxaudit.nusd import sampling
from voxaudit.nusd.networks import build_network
from voxaudit.nusd.segments import SegmentCutter

SEGMENT = 61_440


def crop_seconds(*seconds):
    return sampling.crop_length((np.array(seconds) * 16_000).astype(int), SEGMENT, 16_000) / 16_000


@pytest.mark.parametrize(
    ("seconds", "crop"),
    [
        ((67, 500, 700, 900, 1200), 67),
        ((50, 52, 53, 55), 50),
        ((0.5, 50, 52, 53, 55), 50),
        ((4, 50, 52, 53, 55), 50),
        ((2, 3, 5, 6), 5),
        ((1, 2, 3), 3.84),
    ],
)
def test_crop_is_the_shortest_recording_that_is_no_outlier(seconds, crop):
    assert crop_seconds(*seconds) == crop


def test_the_papers_counts():
    rng = np.random.default_rng(0)
    lengths = np.append(rng.integers(100, 1200, 106) * 16_000, int(66.6 * 16_000))
    crop = sampling.crop_length(lengths, SEGMENT, 16_000)
    spans = sampling.cropped_spans(range(107), lengths, crop, SEGMENT, rng)
    assert len(spans) == 1926
    assert (spans[:, 2] <= lengths[spans[:, 0]]).all()
    assert len(set(spans[::18, 1])) > 100

    labels = (spans[:, 0] < 31).astype(int)
    subset = sampling.balanced_subset(labels, 468, rng)
    assert (labels[subset] == [[0], [1]]).all()
    assert len(np.unique(subset)) == 2 * 468
    assert sampling.balanced_subset(labels, None, rng).shape == (2, 558)
    assert sampling.balanced_subset(labels, 1000, rng).shape == (2, 558)
    assert sampling.epoch_batches(468, 10, seed=0, epoch=1).shape == (47, 20)


@pytest.mark.parametrize("per_class", [3, 10, 24])
def test_epochs_run_through_whole_shuffles_of_each_class(per_class):
    batches = np.vstack([sampling.epoch_batches(per_class, 10, 5, epoch) for epoch in range(1, 13)])
    for label, half in enumerate(np.hsplit(batches, 2)):
        shuffles = half.reshape(-1, per_class) - label * per_class
        assert (np.sort(shuffles) == np.arange(per_class)).all()
        assert len(np.unique(shuffles, axis=0)) > 1


def test_probe_spans_are_whole_disjoint_and_spread_out():
    spans = sampling.probe_spans(["a", "b", "a", "c"], np.array([35, 4, 29, 1000]), 10, 4)
    assert spans[:5].tolist() == [[0, 0, 10], [0, 10, 20], [2, 0, 10], [2, 10, 20], [1, 0, 4]]
    assert spans[5:, 1].tolist() == [0, 330, 660, 990]


def test_segments_are_standardised_by_their_whole_recording_then_padded():
    audio = (np.arange(2500) * 10 - 300).astype(np.int16)
    cutter = SegmentCutter({"a": audio}.get, ["a"], build_network("depaudionet"), 1024)
    spans = sampling.whole_spans([0], cutter.lengths, 1024)
    segments = cutter.cut(spans).numpy()
    expected = np.pad((audio - audio.mean()) / audio.std(), (0, 572))
    np.testing.assert_allclose(segments.ravel(), expected, atol=1e-6)
    mean, deviation = cutter.moments(spans[1:])
    assert (mean.item(), deviation.item()) == pytest.approx(
        (segments[1:].mean(), segments[1:].std())
    )
