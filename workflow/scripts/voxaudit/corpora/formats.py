"""The table of corpus formats. The Snakefile imports it, so their readers are in `inspection`."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from voxaudit.errors import InputError, require_known


class Format(NamedTuple):
    label: str | None  # its main 0/1 column; None where the config names that
    required: tuple[str, ...] = ("path",)  # keys of `corpus`
    optional: tuple[str, ...] = ()
    studies: tuple[str, ...] = ("audit", "nusd")
    official_split: bool = False  # whether the audit follows its `split` by default
    origin: str = ""  # the collection that its recordings come from
    task: str = ""  # what its speakers do
    denoised: bool = False  # whether the audit denoises it by default, as its paper did


MANIFEST_KEYS = ("audio", "sheet", "columns", "positive", "negative", "female", "male", "where")
# The columns that have a meaning for us, and so that `columns` can point elsewhere.
COLUMNS = (
    *("path", "recording", "speaker", "gender", "age", "age_group", "split"),
    *("site", "device", "batch", "task"),
)
PITT, PICTURE = "DementiaBank's Pitt corpus", "picture description"
FORMATS = {
    "manifest": Format(None, ("path", "label"), MANIFEST_KEYS),
    "pitt": Format(
        "ci",
        required=("transcripts", "media", "metadata"),
        optional=("cohort_lists",),
        studies=("audit",),
        origin=PITT,
        task=PICTURE,
        denoised=True,
    ),
    "daic-woz": Format(
        "depression",
        studies=("nusd",),
        origin="DAIC-WOZ",
        task="interview",
    ),
    "adress": Format(
        "ad",
        optional=("test_labels",),
        official_split=True,
        origin=PITT,
        task=PICTURE,
    ),
    "adresso": Format(
        "ad",
        optional=("test_labels",),
        official_split=True,
        origin=PITT,
        task=PICTURE,
    ),
}


def label_of(corpus: Mapping[str, Any]) -> str:
    return FORMATS[corpus["format"]].label or corpus["label"]


def check_corpus(study: str, corpus: Mapping[str, Any], external: str = "") -> None:
    """Refuse a `corpus` section whose keys do not fit its format. An external one may have any."""
    name, key = corpus["format"], f"{study}.external.{external}" if external else f"{study}.corpus"
    allowed = [n for n in FORMATS if external or study in FORMATS[n].studies]
    require_known(f"{key}.format", [name], allowed)
    _, required, optional, *_ = FORMATS[name]
    if missing := [part for part in required if part not in corpus]:
        raise InputError(f"config: {key}: the format {name} needs `{missing[0]}`; add it.")
    if "same_ids" in corpus and not external:
        raise InputError(f"config: {key}: `same_ids` is for an external corpus; move it there.")
    if extra := sorted(set(corpus) - {"format", "synthetic", "same_ids", *required, *optional}):
        raise InputError(f"config: {key}: the format {name} takes no `{extra[0]}`; remove it.")
    require_known(f"{key}.columns", corpus.get("columns", {}), COLUMNS)
    if "negative" in corpus and "positive" not in corpus:
        raise InputError(f"config: {key}: `negative` needs `positive` beside it; add that.")
    if "positive" in corpus and corpus["label"].strip().lower() == "gender":
        raise InputError(f"config: {key}: as the label, gender is 1 for female; remove `positive`.")
