"""What a trained network's layers hold about speakers whom it was not trained on.

A layer's vector for a segment is each channel's mean over time, at the selected epoch. One
speaker's segments share a label, so some of the label's GDV is really the speaker's.
"""

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd
import torch

from voxaudit.nusd.models.base import Network
from voxaudit.nusd.networks import layer_vectors
from voxaudit.nusd.sampling import probe_spans
from voxaudit.nusd.segments import SegmentCutter

BLOCK = 1024


def probe_vectors(
    network: Network,
    cohort: pd.DataFrame,
    load: Callable[[str], np.ndarray],
    segment_samples: int,
    per_speaker: int,
) -> tuple[pd.DataFrame, dict[str, np.ndarray]]:
    """Disjoint segments of the dev and test speakers: a row for each, and each layer's vectors."""
    unseen = cohort[cohort["set"] != "train"]
    cutter = SegmentCutter(load, unseen["recording"].tolist(), network, segment_samples)
    spans = probe_spans(unseen["speaker"].tolist(), cutter.lengths, cutter.segment, per_speaker)
    pieces = unseen.iloc[spans[:, 0]].assign(order=spans[:, 1] // cutter.segment)
    return pieces.reset_index(drop=True), layer_vectors(network, cutter.batches(spans))


def gdv(points: np.ndarray, labels: np.ndarray) -> float:
    """The generalised discrimination value (Schilling et al., 2021), of how far apart classes lie.

    It is the mean distance within classes less the mean distance between them, on z-scored points.
    0 means no separation and −1 a perfect one; the NUSD paper plots it with the sign flipped.
    A class with one point has no distance within it and is left out. With fewer than two classes
    left, the value is NaN. Distances are summed block by block, so memory is linear in the points.
    """
    _, codes, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    kept = sizes[codes] > 1
    _, codes, sizes = np.unique(codes[kept], return_inverse=True, return_counts=True)
    classes = len(sizes)
    if classes < 2:
        return float("nan")
    values = np.asarray(points, np.float64).reshape(len(labels), -1)[kept]
    varies = np.ptp(values, axis=0) > 0
    scale = np.divide(0.5, values.std(axis=0), out=np.zeros(len(varies)), where=varies)
    scaled = torch.from_numpy((values - values.mean(axis=0)) * scale)

    # Weights that turn sums over pairs of points into means over classes and pairs of classes.
    code, size = torch.from_numpy(codes), torch.from_numpy(sizes[codes]).double()
    within_weight, between_weight = 1 / (size * (size - 1)), 1 / size
    within = between = 0.0
    for top in range(0, len(scaled), BLOCK):
        rows = slice(top, top + BLOCK)
        for left in range(top, len(scaled), BLOCK):
            columns = slice(left, left + BLOCK)
            distances = torch.cdist(scaled[rows], scaled[columns])
            if left == top:
                distances.fill_diagonal_(0)
            else:
                distances *= 2  # stands for its mirror image too
            same = distances * (code[rows, None] == code[None, columns])
            within += float(within_weight[rows] @ same.sum(dim=1))
            between += float(between_weight[rows] @ (distances - same) @ between_weight[columns])
    difference = within / classes - between / (classes * (classes - 1))
    return difference / float(np.sqrt(values.shape[1]))


def gdv_table(vectors: Mapping[str, np.ndarray], pieces: pd.DataFrame) -> pd.DataFrame:
    """Each layer's GDV for the speaker and for the label, signed so that higher is more apart."""
    rows = []
    for target, column in (("speaker", "speaker"), ("label", "truth")):
        known = pieces[column].notna().to_numpy()
        classes = pieces[column].to_numpy()[known]
        rows += [(target, layer, -gdv(v[known], classes)) for layer, v in vectors.items()]
    return pd.DataFrame(rows, columns=["target", "layer", "gdv"])


def embed(
    network: Network,
    cohort: pd.DataFrame,
    audio: Mapping[str, np.ndarray],
    segment_samples: int,
    per_speaker: int,
) -> dict[str, pd.DataFrame]:
    pieces, vectors = probe_vectors(
        network, cohort, audio.__getitem__, segment_samples, per_speaker
    )
    index = pd.MultiIndex.from_frame(pieces[["speaker", "recording", "order"]])
    embeddings = pd.DataFrame(vectors["embedding"], index).rename(columns=str)
    return {"embeddings": embeddings, "gdv": gdv_table(vectors, pieces)}
