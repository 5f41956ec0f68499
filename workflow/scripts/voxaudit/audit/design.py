"""The grid that a config describes: its tasks, its cells, and the cells to audit.

A task is a label to predict here, and not what the speaker was asked to say. Pitt has three: `ci`,
`depression` among those with cognitive impairment, and `depression_all`, which includes the
controls and serves Table V only.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from voxaudit.audit.names import CLASSIFIERS, MITIGATIONS, REGRESSORS
from voxaudit.corpora.formats import is_scored, label_of
from voxaudit.errors import InputError, require_known
from voxaudit.features.names import BASELINES, FUSION, describe

CROSS_CONDITION_TASK, CROSS_CONDITION_COHORT = "depression_all", "gender_balanced"
OFFICIAL = "official"
MATCHED = "matched"


@dataclass(frozen=True)
class Task:
    label: str  # the column to predict
    among: str | None = None  # only recordings that are 1 in this column take part


PITT_TASKS = {
    "ci": Task("ci"),
    "depression": Task("depression", among="ci"),
    "depression_all": Task("depression"),  # Table V's model, trained on controls too
}
# Table V: a task, and the other label that its model is scored against.
CROSS_CONDITION = {"ci": "depression", "depression_all": "ci"}


class Cell(NamedTuple):
    feature: str
    layer: str
    classifier: str


CELL = ["feature", "layer", "classifier"]
# The keys of the nested choice, whose cell differs from fold to fold.
NESTED = Cell("nested", "all", "nested")


# The `classifier` of a model that the user supplies. Its name is its `feature`.
SUPPLIED = "supplied"


# The paper's layers 9 and 10 are most likely 8 and 9 here, so both readings are audited.
DEFAULT_AUDITED = (
    Cell("wav2vec2", "8", "svm"),
    Cell("wav2vec2", "9", "svm"),
    Cell("wav2vec2", "9", "mlp"),
    Cell("wav2vec2", "10", "mlp"),
)


def tasks(corpus: Mapping[str, Any]) -> dict[str, Task]:
    """The corpus's tasks by folder name. The first is the one whose subgroups are audited."""
    if corpus["format"] == "pitt":
        return PITT_TASKS
    # Percent-encode what a folder's name or a Snakemake pattern cannot hold.
    name = re.sub(r"[/\\{}<>%]|^\.", lambda match: f"%{ord(match[0]):02X}", label_of(corpus))
    return {name: Task(label_of(corpus))}


def seeds(study: Mapping[str, Any]) -> list[int]:
    """An official split is the same for every seed, and must not count as several."""
    return study["seeds"][:1] if study["split_by"] == OFFICIAL else study["seeds"]


def grid_cohorts(study: Mapping[str, Any]) -> list[tuple[str, str]]:
    """Each task and cohort of the paper's grid."""
    return [
        (task, cohort)
        for task in tasks(study["corpus"])
        for cohort in study["dataset_configs"]
        if task != CROSS_CONDITION_TASK or cohort == CROSS_CONDITION_COHORT
    ]


def feature_names(study: Mapping[str, Any]) -> list[str]:
    fusions = [name + FUSION for name in study["encoders"]]
    return [*BASELINES, *study["encoders"], *fusions, *study.get("feature_tables", {})]


def stored_layers(study: Mapping[str, Any], feature: str) -> list[str]:
    """Every layer that a feature has, from the input upwards."""
    if feature not in study["encoders"]:
        return ["all"]
    description = describe(study["encoders"][feature])
    return description.layers if description else _asked_layers(study)


def layers(study: Mapping[str, Any], feature: str) -> list[str]:
    """A feature's layers in the grid."""
    return [k for k in stored_layers(study, feature) if k in ("all", *_asked_layers(study))]


def fused_layers(study: Mapping[str, Any], encoder: str) -> list[str]:
    """`latent` has another width than the rest."""
    return [layer for layer in layers(study, encoder) if layer != "latent"]


def lacking_layers(study: Mapping[str, Any]) -> dict[str, list[str]]:
    """For each encoder in the grid, those of `layers` that it does not have, if any."""
    lacking = {
        name: [k for k in _asked_layers(study) if k not in layers(study, name)]
        for name in study["encoders"]
        if {name, name + FUSION} & {*study["features"]}
    }
    return {name: lacks for name, lacks in lacking.items() if lacks}


def _asked_layers(study: Mapping[str, Any]) -> list[str]:
    return sorted(set(map(str, study["layers"])), key=lambda k: int(k) if k.isdigit() else -1)


def cells(study: Mapping[str, Any]) -> list[Cell]:
    return [
        Cell(feature, layer, classifier)
        for feature in study["features"]
        for layer in layers(study, feature)
        for classifier in study["classifiers"]
    ]


def named_audited_cells(study: Mapping[str, Any]) -> list[Cell]:
    """The cells that `audited` names, or else the defaults.

    With none, the replication takes its best cell. Without the replication one is fixed beforehand.
    """
    if "audited" in study:
        return [Cell(c["feature"], str(c["layer"]), c["classifier"]) for c in study["audited"]]
    defaults = [cell for cell in DEFAULT_AUDITED if cell in cells(study)]
    if defaults or study["replication"]:
        return defaults
    return sorted(cells(study), key=lambda cell: cell[:2] != DEFAULT_AUDITED[0][:2])[:1]


def headline_kind(study: Mapping[str, Any]) -> str:
    """What the report's answers describe: a `named` cell, a `supplied` model, or the `nested`."""
    return "named" if "audited" in study else "supplied" if study["models"] else "nested"


def check_design(study: Mapping[str, Any]) -> None:
    """Refuse what the schema cannot: unknown names, and audited cells outside the grid."""
    require_known("audit.features", study["features"], feature_names(study))
    known = REGRESSORS if is_scored(study["corpus"]) else CLASSIFIERS
    require_known("audit.classifiers", study["classifiers"], known)
    _check_outcome(study)
    _check_encoders(study)
    for name in study.get("feature_tables", {}):
        if name in (*BASELINES, *study["encoders"], NESTED.feature) or name.endswith(FUSION):
            raise InputError(
                f"config: audit.feature_tables: the name `{name}` is taken; choose another."
            )
    subgroups = study["subgroups"] or ["subgroups"]
    if "primary_contrast" in study:
        named = [study["primary_contrast"]["attribute"]]
        require_known("audit.primary_contrast.attribute", named, subgroups)
    if methods := study["mitigation"]["methods"]:
        require_known("audit.mitigation.methods", methods, MITIGATIONS)
        require_known("audit.mitigation.attributes", study["mitigation"]["attributes"], subgroups)
    for cell in named_audited_cells(study):
        if cell not in cells(study):
            raise InputError(
                f"config: audit.audited: {'/'.join(cell)} is not in the grid; "
                "take its feature, layer and classifier from those that the config lists."
            )


def _check_outcome(study: Mapping[str, Any]) -> None:
    scored, mitigates = is_scored(study["corpus"]), study["mitigation"]["methods"]
    for name, corpus in study["external"].items():
        if is_scored(corpus) != scored:
            change = "add one" if scored else "remove it"
            raise InputError(
                f"config: audit.external.{name}: it needs a `target` if, and only if, the main "
                f"corpus has one; {change}."
            )
    if mitigates and study["fuse_tasks"]:
        raise InputError("config: audit.mitigation: it cannot go with `fuse_tasks`; remove one.")
    needs_classes = {
        "replication": study["replication"],
        "dataset_configs": MATCHED in study["dataset_configs"],
        "mitigation": mitigates,
        **{key: key in study for key in ("severity", "prevalence", "primary_contrast")},
    }
    for key in filter(needs_classes.get, needs_classes if scored else []):
        raise InputError(f"config: audit.{key}: it is for a label, and not a `target`; remove it.")


def _check_encoders(study: Mapping[str, Any]) -> None:
    for name in study["encoders"]:
        if name in BASELINES or name.endswith(FUSION):
            raise InputError(f"config: audit.encoders: the name `{name}` is taken; choose another.")
        has = ", ".join(stored_layers(study, name))
        if name in study["features"] and not layers(study, name):
            raise InputError(f"config: audit.layers: {name} has none of them; add one of {has}.")
        if name + FUSION in study["features"] and len(fused_layers(study, name)) < 2:
            raise InputError(f"config: audit.layers: to fuse {name}, give two numbers of {has}.")


def perturbations(study: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    """Each change to the audio by its folder's name, as a `kind` and its `arguments`."""
    found = {}
    for kind in study["perturbations"]:
        levels = {f"noise_{snr:g}db": {"snr": snr} for snr in study["noise_snrs"]}
        for name, arguments in (levels if kind == "noise" else {kind: {}}).items():
            found[name] = {"kind": kind, "arguments": arguments}
    return found
