"""The commented config that `voxaudit init` writes. Its keys and defaults are the schema's."""

import textwrap
from collections.abc import Iterator, Mapping
from copy import deepcopy
from typing import Any

import yaml

from voxaudit.corpora.formats import has_audio
from voxaudit.workflow.config import DEMO_FOLDER, audit_defaults
from voxaudit.workflow.table_config import NEED_AUDIO

WIDTH = 100
# A corpus of tables has no use for these settings.
ABOUT_AUDIO = (
    "keep_pauses",
    "denoise_strength",
    "encoders",
    "noise_snrs",
    "precision",
    "layers",
    "pieces",
)
TEMPLATE = """\
## `voxaudit run` reads this file. A study runs when its section is present.
## Each line that starts with one # shows a setting at its default; remove the # to change it.
## Relative paths start at the folder in which you run voxaudit.

{top}

## The fairness audit: features × classifiers × cohorts, then subgroup gaps.
audit:
{corpus}
{audit}

## Speaker disentanglement. To run it, remove the # from `nusd` and `corpus`, and name a
## DAIC-WOZ download or a manifest, as above. At the paper's size it needs a GPU.
# nusd:
  # corpus: {{format: daic-woz, path: my_corpus/DAIC-WOZ}}
{nusd}
"""
DEMO_CORPUS = f"""\
## This is the demo's synthetic corpus. Put yours in its place, in one of these forms:
##   corpus: {{format: manifest, path: my_corpus/manifest.csv, label: diagnosis}}
##   corpus: {{format: pitt, transcripts: FOLDER, media: FOLDER, metadata: PItt-data.xlsx}}
## A manifest is a CSV, TSV or xlsx table with `path`, the label's column, and optionally
## `recording`, `speaker`, `gender`, `age`, `split` and any subgroup columns.
corpus:
  format: pitt
  transcripts: {DEMO_FOLDER}/pitt/transcripts
  media: {DEMO_FOLDER}/pitt/media
  metadata: {DEMO_FOLDER}/pitt/PItt-data.xlsx"""


def starter_config(schema: Mapping[str, Any], corpus: str = DEMO_CORPUS) -> str:
    """It has none of the demo's shrunken settings for a real run to inherit."""
    studies = deepcopy(schema["properties"])
    given, keys = yaml.safe_load(corpus), studies["audit"]["properties"]
    for key, value in audit_defaults(given).items():
        keys[key]["default"] = value
    if not has_audio(given["corpus"]):
        keys["features"]["default"] = list(given["feature_tables"])
        for key in ("feature_tables", *NEED_AUDIO, *ABOUT_AUDIO):
            keys.pop(key, None)
    return TEMPLATE.format(
        corpus=textwrap.indent(corpus, "  "),
        top="\n".join(_settings(schema, "")),
        audit="\n".join(_settings(studies["audit"], "  ")),
        nusd="\n".join(_settings(studies["nusd"], "  ")),
    )


def _settings(schema: Mapping[str, Any], indent: str) -> Iterator[str]:
    for key, part in schema["properties"].items():
        if "default" in part:
            lead = f"{indent}## "
            yield from textwrap.wrap(
                part.get("description", ""), WIDTH, initial_indent=lead, subsequent_indent=lead
            )
            setting = yaml.safe_dump(
                {key: _default(part)}, default_flow_style=None, sort_keys=False, width=2 * WIDTH
            )
            # Alone in a mapping, a plain value comes out as `{key: value}`.
            setting = setting[1:-2] if setting.startswith("{") else setting
            yield from (f"{indent}# {line}" for line in setting.splitlines())


def _default(part: Mapping[str, Any]) -> Any:
    nested = {k: _default(p) for k, p in part.get("properties", {}).items() if "default" in p}
    return nested or part["default"]
