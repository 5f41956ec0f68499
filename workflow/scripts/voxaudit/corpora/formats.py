"""The table of corpus formats. The Snakefile imports it, so their readers are in `inspection`.

A reader gives a `Corpus`. It reports bad recordings as problems, and raises `InputError` only when
it can read nothing. If a new format cuts the audio, the report's methods must say how.
"""

from collections.abc import Mapping
from pathlib import Path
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


OUTCOME_KEYS = ("label", "target")
MANIFEST_KEYS = (
    *(*OUTCOME_KEYS, "positive", "negative", "female", "male"),
    *("audio", "sheet", "columns", "where", "join", "pattern", "feature_tables"),
)
# The columns that have a meaning for us, and so that `columns` can point elsewhere.
COLUMNS = (
    *("path", "recording", "speaker", "gender", "age", "age_group", "split"),
    *("site", "device", "batch", "task", "visit", "seconds"),
)
NO_AUDIO = "it needs audio, and the corpus has only tables."
PITT, PICTURE = "DementiaBank's Pitt corpus", "picture description"
FORMATS = {
    "manifest": Format(None, ("path",), MANIFEST_KEYS),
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
    """The outcome's column in the recordings table: the target if there is one."""
    if not is_scored(corpus):
        return FORMATS[corpus["format"]].label or corpus["label"]
    ages = {"age", _folded(corpus.get("columns", {}).get("age", "age"))}
    return "age" if _folded(corpus["target"]) in ages else corpus["target"]


def is_scored(corpus: Mapping[str, Any]) -> bool:
    """Whether the outcome is a score. Any `label` beside it is then the known diagnosis."""
    return "target" in corpus


def has_audio(corpus: Mapping[str, Any]) -> bool:
    """Resolving the config gives `audio: false` to a table that names no audio."""
    return corpus.get("audio") is not False


def audio_folder(corpus: Mapping[str, Any]) -> Path | None:
    return Path(corpus["audio"]) if corpus.get("audio") else None


def joined_tables(corpus: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    """Each with its `path`, and any `keys` and `sheet`."""
    return [{"path": each} if isinstance(each, str) else each for each in corpus.get("join", [])]


def _folded(header: str) -> str:
    return " ".join(header.split()).lower()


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
    if "feature_tables" in corpus and not external:
        raise InputError(f"config: {key}: `feature_tables` goes beside `corpus`; move it there.")
    if not has_audio(corpus) and study != "audit":
        raise InputError(f"config: {key}: this study needs audio; remove `audio: false`.")
    if extra := sorted(set(corpus) - {"format", "synthetic", "same_ids", *required, *optional}):
        raise InputError(f"config: {key}: the format {name} takes no `{extra[0]}`; remove it.")
    require_known(f"{key}.columns", corpus.get("columns", {}), COLUMNS)
    if name == "manifest":
        _check_outcome(key, study, corpus)


def _check_outcome(key: str, study: str, corpus: Mapping[str, Any]) -> None:
    named = [_folded(corpus[part]) for part in OUTCOME_KEYS if part in corpus]
    if not named:
        raise InputError(
            f"config: {key}: the format manifest needs `label`, or `target` for a score; add it."
        )
    if is_scored(corpus) and study != "audit":
        raise InputError(f"config: {key}: only the audit takes a `target`; use `label`.")
    if len(set(named)) < len(named):
        raise InputError(f"config: {key}: `label` and `target` name one column; remove one.")
    if "positive" in corpus and "label" not in corpus:
        raise InputError(f"config: {key}: `positive` needs `label` beside it; add or remove one.")
    if "negative" in corpus and "positive" not in corpus:
        raise InputError(f"config: {key}: `negative` needs `positive` beside it; add that.")
    if "positive" in corpus and corpus["label"].strip().lower() == "gender":
        raise InputError(f"config: {key}: as the label, gender is 1 for female; remove `positive`.")
