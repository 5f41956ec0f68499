"""The config and the SLURM profile as they are published: without what is local to one site."""

import copy
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from voxaudit.corpora.files import PATH_KEYS
from voxaudit.tables.identity import can_name_people
from voxaudit.tables.users import column_name
from voxaudit.workflow.config import DEMO_FOLDER, STUDIES, corpora

PLACEHOLDER = "EDIT_ME"


def public_config(
    config: Mapping[str, Any],
    models: Mapping[str, Mapping[str, str]],
    supplied: Iterable[Mapping[str, str]] = (),
) -> tuple[dict[str, Any], dict[str, str]]:
    """The config with a placeholder for each local path, and those paths by dotted key.

    `models` holds what was fetched for each encoder in use, and `supplied` for the user's models.
    """
    public = copy.deepcopy(dict(config))
    public.pop("container", None)  # a reader builds the default image from the recipe
    encoders = public.get("audit", {}).get("encoders", {})
    for name in set(encoders) - set(models):
        del encoders[name]  # never fetched, so nothing says whether it is a folder
    hub_names = {model["name"] for model in (*models.values(), *supplied)}

    removed = {}
    for section, keys in _texts(public, ()):
        value, group = section[keys[-1]], keys[1] if keys[0] in STUDIES else ""
        if group in ("corpus", "external"):
            own = len(keys) == (3 if group == "corpus" else 4)  # and no key of `columns`
            local = own and keys[-1] in PATH_KEYS and not value.startswith(f"{DEMO_FOLDER}/")
            local = local or _is_table(keys[2:] if group == "corpus" else keys[3:])
        elif group == "models" and keys[0] == "audit":
            local = keys[-1] not in ("threshold", "positive") and value not in hub_names
        else:
            named = group in ("encoders", "feature_tables")
            local = value not in hub_names and (
                named or (isinstance(section, dict) and _is_path(value))
            )
        if local:
            removed[name := ".".join(map(str, keys))] = value
            section[keys[-1]] = f"{PLACEHOLDER}/{name}"
    for place, corpus in corpora(public).items():
        key = place.replace("/", ".") if "/" in place else f"{place}.corpus"
        for column in _personal_conditions(corpus):
            removed[name := f"{key}.where.{column}"] = str(corpus["where"][column])
            corpus["where"][column] = f"{PLACEHOLDER}/{name}"
    return public, removed


def _is_table(keys: tuple) -> bool:
    """Whether these keys of a corpus lead to a joined table, or to one of features."""
    return keys[0] == "feature_tables" or (keys[0] == "join" and keys[2:] in ((), ("path",)))


def _personal_conditions(corpus: Mapping[str, Any]) -> list[str]:
    """The columns of `where` whose values are participants or their files."""
    ours = ("path", "recording", "speaker")
    names = {*ours, *(column_name(corpus.get("columns", {}).get(name, name)) for name in ours)}
    return [
        name
        for name in corpus.get("where", {})
        if column_name(name) in names or can_name_people(column_name(name))
    ]


def public_profile(profile: Mapping[str, Any]) -> dict[str, Any]:
    """Only its counts and switches: accounts, partitions and paths hide under many keys."""
    kept = {key: value for key, value in profile.items() if isinstance(value, int | float)}
    return {"executor": "slurm", **{k: v for k, v in kept.items() if "account" not in k}}


def _texts(section: dict[str, Any] | list, keys: tuple) -> Iterator[tuple[Any, tuple]]:
    """Each text value's mapping or list, with the keys that lead to it."""
    for key, value in section.items() if isinstance(section, dict) else enumerate(section):
        if isinstance(value, dict | list):
            yield from _texts(value, (*keys, key))
        elif isinstance(value, str):
            yield section, (*keys, key)


def _is_path(text: str) -> bool:
    return text.startswith(("/", "~", "./", "../")) or ("/" in text and Path(text).exists())
