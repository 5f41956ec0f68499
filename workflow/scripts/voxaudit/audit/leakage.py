"""What a feature gives away of a speaker.

The feature that is attacked is that of the cell which the headline's procedure picks when it is
given everyone.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from voxaudit.audio.store import piece_place
from voxaudit.audit.design import CELL
from voxaudit.audit.inputs import filled, fit_fusion, training_data
from voxaudit.audit.row_leakage import row_leakage
from voxaudit.corpora.attributes import traits
from voxaudit.features.names import FUSION
from voxaudit.features.shards import join_shards
from voxaudit.features.stored import Key, stack_layers, stacked_layers
from voxaudit.privacy.attacks import attack_table
from voxaudit.progress import progress
from voxaudit.tables.results import stack


def leakage_table(
    cells: pd.DataFrame,
    shards: Sequence[str],
    stored: Mapping[Key, pd.DataFrame],
    cohort: pd.DataFrame,
    recordings: pd.DataFrame,
    label: str,
) -> pd.DataFrame:
    """Every attack on each of the cells' features. A shard's folder names its feature."""
    parts = []
    for keys in progress(cells[CELL[:2]].drop_duplicates().to_dict("records"), "attacks"):
        own = [s for s in shards if Path(s).parent.name == keys["feature"].removesuffix(FUSION)]
        if own:
            pieces = piece_features(own, **keys, stored=stored, cohort=cohort)
            parts.append((keys, feature_leakage(pieces, recordings, label)))
        else:
            parts.append((keys, row_leakage(stored[keys["feature"], "all"], recordings, label)))
    return stack(parts)


def piece_features(
    own: Sequence[str],
    feature: str,
    layer: str,
    stored: Mapping[Key, pd.DataFrame],
    cohort: pd.DataFrame,
) -> pd.DataFrame:
    """A row for each piece. A fusion is learned from the cohort's whole recordings, in `stored`."""
    if not feature.endswith(FUSION):
        return join_shards(own, layer)
    layers = stacked_layers(stored[feature, layer])
    fuse = fit_fusion(training_data(stored[feature, layer], cohort, "speaker"), len(layers))
    pieces = stack_layers({name: join_shards(own, name) for name in layers})
    return pieces if pieces.empty else pd.DataFrame(fuse(pieces.to_numpy()), pieces.index)


def feature_leakage(
    features: pd.DataFrame, recordings: pd.DataFrame, label: str | None = None
) -> pd.DataFrame:
    """Every attack on one feature's pieces, which `features` is indexed by."""
    pieces = pd.DataFrame(map(piece_place, features.index), columns=["order", "recording"])
    pieces = pieces.join(recordings[["speaker"]].join(traits(recordings, label)), on="recording")
    # The shards' order must not reach the result.
    order = pieces.assign(row=recordings.index.get_indexer(pieces["recording"]))
    order = order.sort_values(["row", "order"]).index
    values = features.to_numpy()[order]
    values = filled(values) if len(values) else values
    return attack_table(values, pieces.loc[order].reset_index(drop=True))
