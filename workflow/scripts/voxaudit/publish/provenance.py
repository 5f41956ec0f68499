"""What a reader needs to tell whether their run is the published one."""

import hashlib
import json
import platform
from collections.abc import Iterable, Iterator, Mapping
from importlib import metadata
from pathlib import PurePath
from typing import Any

from voxaudit import __version__
from voxaudit.digests import content_digest
from voxaudit.features.fetch import weights_digest
from voxaudit.publish.pins import PIN
from voxaudit.workflow.config import STUDIES, section


def provenance(
    config: Mapping[str, Any],
    corpora: Mapping[str, Mapping[str, Any]],
    models: Mapping[str, Mapping[str, str]],
    code: Mapping[str, bytes],
    packages: Iterable[str],
) -> dict[str, Any]:
    """`corpora` holds each study's corpus as it was read, and `models` each encoder as fetched."""
    inputs = {
        study: corpus_content(corpus, section(config, study)) for study, corpus in corpora.items()
    }
    return {
        "voxaudit": __version__,
        "code_sha256": _digest({name: hashlib.sha256(c).hexdigest() for name, c in code.items()}),
        "inputs_sha256": _digest(inputs),
        "seeds": {study: dict(_seeds(config[study])) for study in corpora if study in STUDIES},
        "models": {name: _model(model) for name, model in models.items()},
        "python": platform.python_version(),
        "platform": f"{platform.system()} {platform.machine()}",
        "packages": _installed(packages),
    }


def brought(config: Mapping[str, Any], supplied: Mapping[str, Mapping[str, str]]) -> dict[str, Any]:
    """The user's own feature tables and models, which the archive does not hold."""
    tables, known = (
        config.get("audit", {}).get("feature_tables", {}),
        ("name", "revision", "weights"),
    )
    found = {
        "feature_tables": {name: content_digest(path) for name, path in tables.items()},
        "supplied_models": {n: {k: m[k] for k in known if k in m} for n, m in supplied.items()},
    }
    return {key: value for key, value in found.items() if value}


def corpus_content(corpus: Mapping[str, Any], study: Mapping[str, Any]) -> dict[str, Any]:
    """The audio's digests, the intervals and the labels, in order. It holds no path."""
    # `seconds` follows from the rest, and an MP3's varies with the decoder.
    columns = set(corpus["recordings"]) - {"seconds"}
    if study["corpus"]["format"] == "manifest":  # the verdict tries any column that is no path
        columns -= {"path", *(n for n in columns if any(map(_is_path, corpus["recordings"][n])))}
    return {
        "recordings": {name: corpus["recordings"][name] for name in columns},
        "audio": {
            name: [audio["digest"], audio["source"]["intervals"], audio["source"]["interviewer"]]
            for name, audio in corpus["audio"].items()
        },
        "cohort_lists": corpus["cohort_lists"],
    }


def _is_path(cell: object) -> bool:
    return isinstance(cell, str) and PurePath(cell).is_absolute()


def pinned_versions(requirements: str) -> dict[str, str]:
    return dict(PIN.findall(requirements))


def _seeds(settings: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in settings.items():
        if isinstance(value, dict):
            yield from _seeds(value, f"{prefix}{key}.")
        elif key.endswith(("seed", "seeds", "random_state")) and not isinstance(value, str):
            yield prefix + key, value


def _installed(packages: Iterable[str]) -> dict[str, str]:
    """Only the named packages, since a user's environment may hold private ones."""
    found = {name: next(iter(metadata.distributions(name=name)), None) for name in packages}
    return {name: package.version for name, package in found.items() if package}


def _model(model: Mapping[str, str]) -> dict[str, str]:
    """A folder has no revision, so a digest of its settings and weights stands for one."""
    facts = {key: model[key] for key in ("name", "revision", "precision")}
    if model["revision"] == "unknown":
        facts["sha256"] = weights_digest(model)
    return facts


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
