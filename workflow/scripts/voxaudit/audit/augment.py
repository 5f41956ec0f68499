"""What the config's `augment` asks for, and what it cannot go with. The Snakefile imports this."""

from collections.abc import Mapping
from typing import Any

from voxaudit.audit.design import SUPPLIED, headline_kind
from voxaudit.errors import InputError

KEY = "config: audit.augment"


def copies(study: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    """What makes each degraded copy, by its folder."""
    drawn = {"kinds": sorted(study["augment"]), "seed": study["augment_seed"]}
    numbers = range(study["augment_copies"] if study["augment"] else 0)
    return {f"audit/copies/{n + 1}": drawn | {"copy": n} for n in numbers}


def check_augment(study: Mapping[str, Any]) -> None:
    if not study["augment"]:
        return
    for name in study["feature_tables"]:
        raise InputError(
            f"{KEY}: the feature table `{name}` cannot be augmented, since voxaudit cannot compute "
            "its columns for degraded audio; remove the table, or `augment`."
        )
    if headline_kind(study) == SUPPLIED:
        raise InputError(
            f"{KEY}: your own model `{next(iter(study['models']))}` cannot be augmented, since "
            "voxaudit does not train it; name a cell with `audited`, or remove `augment`."
        )
    if study["mitigation"]["methods"]:
        raise InputError(f"{KEY}: it cannot go with `mitigation`; remove one.")
