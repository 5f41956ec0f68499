"""Load a transformers checkpoint quietly, with none of its publisher's code, and refuse one that
would give wrong numbers."""

import pickle
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from transformers import (
    CONFIG_MAPPING,
    MODEL_FOR_AUDIO_CLASSIFICATION_MAPPING,
    AutoConfig,
    AutoFeatureExtractor,
    AutoModel,
    AutoModelForAudioClassification,
    PreTrainedConfig,
)
from transformers.utils import logging

from voxaudit.errors import InputError
from voxaudit.features.extractor import SAMPLE_RATE
from voxaudit.features.names import ARCHITECTURES

# Only training uses the mask embedding, so a checkpoint may hold it or not.
FOR_TRAINING = "masked_spec_embed"
AS_A_FUNCTION = (
    "load it with its own class in a Python function, and name that as FILE.py:FUNCTION "
    "(see docs/your-model.md)"
)


def read_config(model: str, *, classifier: bool = False) -> Any:
    """The config of a network that transformers' own code can build, and that chooses no code."""
    with _reading(model, "config.json"):
        settings = _without_code(PreTrainedConfig.get_config_dict(model)[0])
        kind = str(settings["model_type"])
    advice = AS_A_FUNCTION if classifier else f"name one of {', '.join(ARCHITECTURES)}"
    # Before the config is built, since those of some other kinds fetch further models.
    if not (_has_classifier(kind) if classifier else kind in ARCHITECTURES):
        raise InputError(f"{model} holds a {kind} model, which voxaudit cannot build; {advice}.")
    if settings.get("quantization_config"):
        advice = AS_A_FUNCTION if classifier else "name the checkpoint that it was made from"
        raise InputError(f"{model} is quantised, and loading that can fetch code; {advice}.")
    with _reading(model, "config.json"):
        config = AutoConfig.for_model(**settings)
    if classifier:
        _require_standard_class(model, config)
    return config


def load_checkpoint(model: str, part: str = "", *, classifier: bool = False) -> tuple[Any, Any]:
    """Return the fp32 network and its preprocessor. Only a `classifier` keeps its task's head.

    With `part`, only that module is returned, and the checkpoint need hold no other.
    """
    config = read_config(model, classifier=classifier)
    preprocessor = _read_preprocessor(model, config)
    kind = AutoModelForAudioClassification if classifier else AutoModel
    with _reading(model, "weights"):
        network, loading = kind.from_pretrained(
            model,
            config=config,
            dtype=torch.float32,
            trust_remote_code=False,
            use_kernels=False,  # or it may swap layers for code from the hub
            weights_only=True,
            output_loading_info=True,
            # Report weights of the wrong shape below, with the missing ones.
            ignore_mismatched_sizes=True,
        )
    absent = [*loading["missing_keys"], *(name for name, *_ in loading["mismatched_keys"])]
    unused = loading["unexpected_keys"]
    if classifier:
        _require_fit(model, absent, unused, f"if its head is its own, {AS_A_FUNCTION}")
    else:
        _require_fit(
            model,
            [name for name in absent if name.startswith(part)],
            [name for name in unused if _is_inside(network, part, name)],
            "give it the config.json that was saved with these weights, and merge any adapter",
        )
    return network.get_submodule(part).eval().requires_grad_(False), preprocessor


def _without_code(settings: Any) -> Any:
    """`attn_implementation` and its kin can name code on the hub, whatever `trust_remote_code` is.

    They only choose among ways to compute the same numbers. A private key can set them too.
    """
    if isinstance(settings, dict):
        return {
            key: _without_code(value)
            for key, value in settings.items()
            if not (key.startswith("_") or key.endswith("_implementation"))
        }
    return [*map(_without_code, settings)] if isinstance(settings, list) else settings


def _has_classifier(kind: str) -> bool:
    return kind in CONFIG_MAPPING and CONFIG_MAPPING[kind] in MODEL_FOR_AUDIO_CLASSIFICATION_MAPPING


def _require_standard_class(model: str, config: Any) -> None:
    """Another class can do something else with the very same weights."""
    standard = MODEL_FOR_AUDIO_CLASSIFICATION_MAPPING[type(config)].__name__
    code = getattr(config, "auto_map", None) or {}
    own = [code[key] for key in ("AutoModelForAudioClassification", "AutoModel") if key in code]
    own += [name for name in config.architectures or [] if name != standard]
    if own:
        raise InputError(
            f"{model} was saved from the class {own[0]}, and would be scored as another network, "
            f"transformers' {standard}; if it is a trained classifier, {AS_A_FUNCTION}."
        )


def _read_preprocessor(model: str, config: Any) -> Any:
    with _reading(model, "preprocessor_config.json"):
        preprocessor = AutoFeatureExtractor.from_pretrained(
            model, config=config, trust_remote_code=False
        )
        rate = preprocessor.sampling_rate
    if rate != SAMPLE_RATE:
        raise InputError(
            f"{model} takes audio at {rate} Hz; name a checkpoint for {SAMPLE_RATE} Hz."
        )
    if getattr(preprocessor, "dither", 0):  # random noise, which would differ in every run
        preprocessor.dither = 0.0
    return preprocessor


def _is_inside(network: Any, part: str, weight: str) -> bool:
    """Whether a checkpoint's weight belongs to the encoder, and not to a head on top of it."""
    name = weight.removeprefix(f"{network.base_model_prefix}.")
    inside = name != weight or name.partition(".")[0] in dict(network.named_children())
    return inside and name.startswith(part)


def _require_fit(model: str, absent: list[str], unused: list[str], advice: str) -> None:
    absent, unused = (
        sorted({name for name in names if not name.endswith(FOR_TRAINING)})
        for names in (absent, unused)
    )
    faults = []
    if absent:
        faults.append(
            f"lacks {len(absent)} of the weights that its config.json describes, such as "
            f"{absent[0]}, so they would be random"
        )
    if unused:
        faults.append(
            f"holds {len(unused)} weights that its config.json does not describe, such as "
            f"{unused[0]}, so they would be dropped"
        )
    if faults:
        advice = advice if unused else f"download or save the checkpoint again, or {advice}"
        raise InputError(f"{model} {', and '.join(faults)}; {advice}.")


@contextmanager
def _reading(model: str, part: str) -> Iterator[None]:
    """Silence transformers' progress bars and load report, and name the part that fails."""
    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    except pickle.UnpicklingError as error:  # torch's own message advises running the pickle
        raise InputError(
            f"The weights of {model} are damaged, or hold objects whose loading would run code; "
            "download them again, or save the model with `save_pretrained`."
        ) from error
    except Exception as error:  # a faulty file ends in errors of every kind
        cause = str(error).strip().partition("\n")[0].rstrip(".")
        raise InputError(
            f"Cannot read the {part} of {model} ({type(error).__name__}: {cause}); give a hub "
            "name, or a folder with config.json, preprocessor_config.json and the weights."
        ) from error
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()
