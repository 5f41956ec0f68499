"""What a classifier's outputs are, and which of them means the condition."""

import re
from typing import Any

from voxaudit.errors import InputError

MULTI_LABEL = "multi_label_classification"
# Names as `_plain` spells them. Whatever is in doubt is left to the user.
CONTROLS = {
    *("0", "label0", "no", "false", "negative", "absent", "well", "normal", "healthy"),
    *("control", "controls", "healthycontrol", "healthycontrols", "hc", "cn"),
}
NEGATIONS = ("no", "non", "not", "without")
MOST_NAMED = 20


def is_regression(config: Any) -> bool:
    """As in transformers' losses, a lone output is a quantity unless the config says otherwise."""
    lone = config.num_labels == 1 and config.problem_type != MULTI_LABEL
    return lone or config.problem_type == "regression"


def positive_output(name: str, config: Any, asked: str | int | None) -> tuple[int, str]:
    """The number and the name of the output that means the condition."""
    labels = {number: str(label) for number, label in sorted(config.id2label.items())}
    key = f"config: audit.models.{name}"
    if list(labels) != list(range(len(labels))) or len(set(labels.values())) < len(labels):
        raise InputError(
            f"{key}: `id2label` in its config.json must number the outputs from 0, and give each "
            "a name of its own; correct it in a copy of the model."
        )
    wanted = _evident(list(labels.values()), config) if asked is None else str(asked)
    for number, label in labels.items():
        if label == wanted:
            return number, label
    problem = "it is not clear which of its outputs means the condition"
    raise InputError(
        f"{key}: {problem if asked is None else f'it has no class {asked!r}'}; name the "
        f"condition's with `positive`, as one of {', '.join(list(labels.values())[:MOST_NAMED])}."
    )


def _evident(labels: list[str], config: Any) -> str | None:
    """A lone output, or the one of two that the other's name shows to be the condition."""
    if len(labels) == 1:
        return labels[0]
    if len(labels) > 2:
        return None
    first, second = map(_plain, labels)
    # Two outputs that are no alternatives can be two conditions, whatever their numbers.
    if config.problem_type in (MULTI_LABEL, "regression") and {first, second} & {"0", "label0"}:
        return None
    controls = [_is_control(first, second), _is_control(second, first)]
    return labels[controls.index(False)] if sum(controls) == 1 else None


def _is_control(label: str, other: str) -> bool:
    if label in CONTROLS:
        return True
    # `not_healthy` is a negation too, and is the condition.
    return other not in CONTROLS and label in {word + other for word in NEGATIONS}


def _plain(label: str) -> str:
    return re.sub(r"[\s_-]", "", label.casefold())
