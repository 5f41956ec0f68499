"""Loading an extractor by its module's name, which is most of a short job's time."""

import gc
import importlib
from typing import Any


def load_extractor(module: str, *arguments: str, **options: Any) -> Any:
    """What loads here stays to the job's end, so it is never searched for garbage.

    With transformers' modules, those searches take about a quarter of a job's start and exit.
    """
    gc.disable()
    try:
        return importlib.import_module(module).load(*arguments, **options)
    finally:
        gc.freeze()
        gc.enable()
