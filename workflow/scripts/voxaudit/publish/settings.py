"""The config and the SLURM profile as they are published: without what is local to one site."""

import copy
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from voxaudit.corpora.files import PATH_KEYS
from voxaudit.workflow.config import DEMO_FOLDER, STUDIES

PLACEHOLDER = "EDIT_ME"


def public_config(
    config: Mapping[str, Any], models: Mapping[str, Mapping[str, str]]
) -> tuple[dict[str, Any], dict[str, str]]:
    """The config with a placeholder for each local path, and those paths by dotted key.

    `models` holds what was fetched for each encoder in use.
    """
    public = copy.deepcopy(dict(config))
    public.pop("container", None)  # a reader builds the default image from the recipe
    encoders = public.get("audit", {}).get("encoders", {})
    for name in set(encoders) - set(models):
        del encoders[name]  # never fetched, so nothing says whether it is a folder
    hub_names = {model["name"] for model in models.values()}

    removed = {}
    for section, keys in _texts(public, ()):
        value = section[keys[-1]]
        if keys[0] in STUDIES and keys[1] == "corpus":
            local = keys[-1] in PATH_KEYS and not value.startswith(f"{DEMO_FOLDER}/")
        else:
            local = value not in hub_names and ("encoders" in keys or _is_path(value))
        if local:
            removed[".".join(keys)] = value
            section[keys[-1]] = f"{PLACEHOLDER}/{'.'.join(keys)}"
    return public, removed


def public_profile(profile: Mapping[str, Any]) -> dict[str, Any]:
    """Only its counts and switches: accounts, partitions and paths hide under many keys."""
    kept = {key: value for key, value in profile.items() if isinstance(value, int | float)}
    return {"executor": "slurm", **{k: v for k, v in kept.items() if "account" not in k}}


def _texts(section: dict[str, Any], keys: tuple[str, ...]) -> Iterator[tuple[Any, tuple[str, ...]]]:
    """Each text value's mapping, with the keys that lead to it."""
    for key, value in section.items():
        if isinstance(value, dict):
            yield from _texts(value, (*keys, key))
        elif isinstance(value, str):
            yield section, (*keys, key)


def _is_path(text: str) -> bool:
    return text.startswith(("/", "~", "./", "../")) or ("/" in text and Path(text).exists())
