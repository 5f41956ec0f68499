"""Validating the config against its schema, and filling in the papers' values."""

import copy
import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import jsonschema
import yaml

from voxaudit.audit.names import CLASSIFIERS
from voxaudit.corpora.formats import FORMATS, PITT, check_corpus, is_scored
from voxaudit.errors import InputError, nearest
from voxaudit.features.names import CLINICAL
from voxaudit.workflow.table_config import settle_audio

STUDIES = ("audit", "nusd")
EXTERNAL, PERTURBED = "audit/external/", "audit/perturbed/"
DEMO_FOLDER = "results/demo"
OWN_FOLDERS = (*STUDIES, "demo", "previous")  # in the default results folder
# Only the fairness paper's grid uses these, so a config that gives one asks for it.
REPLICATION_KEYS, BALANCED = {"seeds", "split_by", "balance_seed"}, ("balanced", "gender_balanced")
WORDS = {"true": True, "false": False, "null": None}


def load_schema(folder: Path, name: str = "config.schema.yaml") -> dict[str, Any]:
    """The schema, with the files that it refers to written in."""
    schema = yaml.safe_load((folder / name).read_text(encoding="utf-8"))
    for key, part in schema.get("properties", {}).items():
        if "$ref" in part:
            schema["properties"][key] = load_schema(folder, part["$ref"])
    return schema


def resolve_config(config: dict[str, Any], schema: dict[str, Any]) -> dict[str, Any]:
    """A validated copy of the config with every default in place."""
    schema = _with_classifiers(schema)
    resolved = _complete(config, schema, [])
    if not any(study in resolved for study in STUDIES):
        raise InputError("config: it has no study; add an `audit` or a `nusd` section.")
    errors = jsonschema.Draft202012Validator(schema).iter_errors(resolved)
    if error := jsonschema.exceptions.best_match(errors):
        raise InputError(f"config: {_key(error.absolute_path)}: {error.message}.")
    resolved["results"] = _results_folder(resolved["results"])
    for study in resolved.keys() & STUDIES:
        check_corpus(study, corpus := resolved[study]["corpus"])
        if study == "audit" and FORMATS[corpus["format"]].official_split:
            resolved[study]["split_by"] = config[study].get("split_by", "official")
    if audit := resolved.get("audit"):
        audit |= audit_defaults(config["audit"]) | {k: audit[k] for k in config["audit"]}
        for name, corpus in audit["external"].items():
            check_corpus("audit", corpus, name)
        if "features" not in config["audit"] and is_users(audit["corpus"]):
            audit["features"].append(CLINICAL)
        audit["features"] += [n for n in audit["feature_tables"] if n not in audit["features"]]
        settle_audio(audit, config["audit"])
        for name, model in audit["models"].items():
            audit["models"][name] = model if isinstance(model, dict) else {"source": model}
    for corpus in corpora(resolved).values():
        # The recordings table has this column already, under this spelling.
        if corpus.get("label", "").strip().lower() == "gender":
            corpus["label"] = "gender"
    return resolved


def audit_defaults(audit: Mapping[str, Any]) -> dict[str, Any]:
    """Those that follow from the corpus, and from which other keys the user has given."""
    form, cohorts = FORMATS[audit["corpus"]["format"]], audit.get("dataset_configs", [])
    asked = audit.keys() & REPLICATION_KEYS or any(name in cohorts for name in BALANCED)
    replication = bool(form.origin == PITT or asked)
    defaults: dict[str, Any] = {"denoise": form.denoised, "replication": replication}
    defaults["fuse_tasks"] = not audit.get("mitigation", {}).get("methods")
    defaults["perturbations"] = [*audit.get("augment", [])]
    wanted = _typed(str(audit.get("replication", replication)), {"type": "boolean"})
    if not wanted:
        audited = [cell["classifier"] for cell in audit.get("audited", [])]
        linear = "ridge" if is_scored(audit["corpus"]) else "logistic"
        named = [linear, *audit.get("classifier_settings", {}), *audited]
        defaults["classifiers"] = list(dict.fromkeys(named))
    return defaults


def study_or_stand_in(config: Mapping[str, Any], study: str, schema: dict[str, Any]) -> Any:
    """The rules of a study that the config lacks are declared all the same, at its defaults."""
    corpus = {"format": "manifest", "path": "none", "label": "none"}
    return config.get(study) or resolve_config({study: {"corpus": corpus}}, schema)[study]


def corpora(config: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    """Each corpus, by the folder of its results: the studies', then the audit's external ones."""
    found = {study: config[study]["corpus"] for study in STUDIES if study in config}
    external = config.get("audit", {}).get("external", {})
    return found | {EXTERNAL + name: corpus for name, corpus in external.items()}


def section(config: Mapping[str, Any], place: str) -> dict[str, Any]:
    """The settings for a study's folder, or for a folder inside it that has audio of its own."""
    study = config[place.partition("/")[0]]
    if not place.startswith(EXTERNAL):
        return study
    return study | {"corpus": corpora(config)[place], "feature_tables": {}}


def is_users(corpus: Mapping[str, Any]) -> bool:
    """Whether it is none of the papers' corpora, whose protocols are fixed."""
    return not FORMATS[corpus["format"]].origin


def is_demo(corpus: dict[str, Any]) -> bool:
    """Whether the corpus lies where the workflow writes its synthetic ones."""
    return any(str(value).startswith(f"{DEMO_FOLDER}/") for value in corpus.values())


def _with_classifiers(schema: dict[str, Any]) -> dict[str, Any]:
    """A copy that also has the settings which the table of classifiers declares."""
    schema = copy.deepcopy(schema)
    declared = schema["properties"]["audit"]["properties"]["classifier_settings"]["properties"]
    for name, classifier in CLASSIFIERS.items():
        keys = {key: {"default": value} for key, value in (classifier.settings or {}).items()}
        part = {"type": "object", "additionalProperties": False, "default": {}, "properties": keys}
        declared.setdefault(name, part)
    return schema


def _key(path: Iterable[Any]) -> str:
    return ".".join(map(str, path)) or "top level"


def _complete(value: Any, schema: dict[str, Any], path: list[Any]) -> Any:
    if isinstance(value, list):
        return [_complete(item, schema.get("items", {}), path) for item in value]
    if isinstance(value, str):
        return _typed(value, schema)
    if not isinstance(value, dict):
        return value
    known, other = schema.get("properties", {}), schema.get("additionalProperties", {})
    if other is False:
        if unknown := [key for key in value if key not in known]:
            raise InputError(
                f"config: unknown key `{_key([*path, unknown[0]])}`; "
                f"did you mean `{nearest(str(unknown[0]), known)}`?"
            )
        other = {}
    defaults = {key: part["default"] for key, part in known.items() if "default" in part}
    return {
        key: _complete(item, known.get(key, other), [*path, key])
        for key, item in {**copy.deepcopy(defaults), **value}.items()
    }


def _typed(text: str, schema: dict[str, Any]) -> Any:
    """`--config` gives every nested value as text, and YAML gives 3e-3 so."""
    value: Any = WORDS.get(text.lower(), text)
    for number in (float, int):
        with suppress(ValueError):
            value = number(text) if any(map(str.isdigit, text)) else value
    return value if jsonschema.Draft202012Validator(schema).is_valid(value) else text


def _results_folder(text: str) -> str:
    folder = Path(os.path.normpath(Path(text).expanduser()))
    inside = folder.parts[1:2] if folder.parts[:1] == ("results",) else ()
    if folder.name in ("", "..") or set(text) & set("{}<>") or set(inside) & set(OWN_FOLDERS):
        raise InputError(
            f"config: results: `{text}` cannot hold results; name a folder such as results/mine, "
            f"without braces or angle brackets, and none of {', '.join(OWN_FOLDERS)}."
        )
    return str(folder)
