"""What follows for a config from a corpus that has feature tables and no audio."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from voxaudit.corpora.formats import has_audio, is_scored, joined_tables
from voxaudit.errors import InputError

# Keys of `audit` that work on audio, when they are set.
NEED_AUDIO = ("models", "perturbations", "augment", "denoise", "normalise")
# Those that say which columns of a table are no features.
NAMING = ("confounds", "symptoms", "subgroups", "severity", "cross_validation", "keep_columns")


def settle_audio(audit: dict[str, Any], given: Mapping[str, Any]) -> None:
    """Give each corpus without audio `audio: false`, and refuse what would need some.

    `audit` has its defaults, and `given` is the same section as the user wrote it.
    """
    main, tables = audit["corpus"], audit["feature_tables"]
    for corpus in (main, *audit["external"].values()):
        if tables and _names_no_audio(corpus):
            corpus["audio"] = False
    if not has_audio(main):
        why = "the corpus has none"
        if "audio" not in given["corpus"]:
            why += f", since {main['path']} has no `path` column and `audio` names no folder"
        if not tables:
            raise InputError(
                "config: audit: with `audio: false`, name a table in `feature_tables`."
            )
        if "features" not in given:
            audit["features"] = list(tables)
        audit |= {key: False for key in ("denoise", "normalise") if key not in given}
        _refuse(audit, NEED_AUDIO, why)
    for name, corpus in audit["external"].items():
        if is_scored(corpus) != is_scored(main):
            key = "target" if is_scored(main) else "label` and no `target"
            raise InputError(f"config: audit.external.{name}: like `corpus`, it needs a `{key}`.")
        if unknown := [each for each in corpus.get("feature_tables", {}) if each not in tables]:
            raise InputError(
                f"config: audit.external.{name}.feature_tables: `{unknown[0]}` is none of the "
                "audit's `feature_tables`; give it the same name as there."
            )
        if not has_audio(corpus):
            _refuse(audit, ["models"], f"the external corpus {name} has none")
            like_main = {
                each: corpus["path"] if _is_manifest(path, main) else path
                for each, path in tables.items()
            }
            corpus["feature_tables"] = like_main | corpus.get("feature_tables", {})


def reading_keys(study: Mapping[str, Any]) -> list[str]:
    """The keys of a study's section that reading its corpus depends on."""
    corpus = study["corpus"]
    tables = corpus.get("feature_tables", study.get("feature_tables", {})).values()
    sorts = not has_audio(corpus) or any(_is_manifest(path, corpus) for path in tables)
    return ["corpus", "keep_pauses", "feature_tables", *NAMING * sorts]


def _is_manifest(path: str, corpus: Mapping[str, Any]) -> bool:
    return "path" in corpus and Path(path).resolve() == Path(corpus["path"]).resolve()


def _refuse(audit: Mapping[str, Any], keys: Any, why: str) -> None:
    for name in audit["features"]:
        if name not in audit["feature_tables"]:
            raise InputError(
                f"config: audit.features: `{name}` needs audio, and {why}; list only "
                f"{', '.join(audit['feature_tables'])}."
            )
    for key in filter(audit.get, keys):
        raise InputError(f"config: audit.{key}: it needs audio, and {why}; remove it.")


def _names_no_audio(corpus: Mapping[str, Any]) -> bool:
    if corpus["format"] != "manifest" or "audio" in corpus or "path" in corpus.get("columns", {}):
        return False
    # A manifest that is not there is left for the reader to name, as is one that it cannot read.
    tables = [corpus, *joined_tables(corpus)]
    return Path(corpus["path"]).is_file() and not any(map(_has_paths, tables))


def _has_paths(table: Mapping[str, Any]) -> bool:
    from voxaudit.tables.users import HEADER_WITHIN_ROWS, column_name, readings  # pandas is slow

    try:
        return any(
            "path" in map(column_name, row)
            for reading in readings(Path(table["path"]), str(table.get("sheet", "")) or None)
            for row in reading.rows[:HEADER_WITHIN_ROWS]
        )
    except InputError:
        return False
