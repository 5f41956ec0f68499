"""What a supplied model is, for the report and the archive. A classifier is fetched here."""

from collections.abc import Mapping, Sequence
from typing import Any

from voxaudit.digests import digest
from voxaudit.features.fetch import fetch_model, weights_digest
from voxaudit.user_models.outputs import is_regression, positive_output
from voxaudit.user_models.sources import function_of

FUNCTION = "a Python function"


def describe_model(
    name: str, model: Mapping[str, Any], contents: Sequence[str]
) -> dict[str, object]:
    """Its `facts`, and an `id` that changes with it. `contents` has its files' digests."""
    facts: dict[str, Any] = {"name": FUNCTION, "revision": digest(contents), "positive": ""}
    if not function_of(model["source"]):
        facts = dict(fetch_model(model["source"], encoder=False))
        facts |= _output_facts(name, facts["folder"], model.get("positive"))
        facts["weights"] = weights_digest(facts)
    return {"facts": facts, "id": digest({k: v for k, v in facts.items() if k != "folder"})}


def _output_facts(name: str, folder: str, asked: str | int | None) -> dict[str, object]:
    from voxaudit.features.checkpoint import read_config  # a function need not wait for torch

    config = read_config(folder, classifier=True)
    output, positive = positive_output(name, config, asked)
    return {"positive": positive, "output": output, "regression": is_regression(config)}
