"""The two ways in which work ends early without a traceback, and refusing a mistyped name."""

import difflib
from collections.abc import Collection, Iterable


class InputError(Exception):
    """A fault in what the user supplied. The message names the cause and says what to do."""


class Skipped(Exception):
    """A table, or a row of one, that this corpus or config cannot give. The message says why."""


def nearest(name: str, valid: Iterable[str]) -> str:
    return difflib.get_close_matches(name, list(valid), n=1, cutoff=0)[0]


def require_known(key: str, names: Iterable[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            hint = nearest(name, known)
            raise InputError(f"config: {key}: unknown name `{name}`; did you mean `{hint}`?")
