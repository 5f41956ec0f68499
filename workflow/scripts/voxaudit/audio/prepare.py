"""From a shard's sources to its store: cut, 16 kHz mono, cleaned."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from voxaudit.audio.clean import clean
from voxaudit.audio.decode import DECODE_UP_TO_SECONDS
from voxaudit.audio.kept import usable_audio
from voxaudit.audio.source import BadAudio, Source
from voxaudit.audio.store import SAMPLE_TYPE
from voxaudit.progress import progress

INDEX_COLUMNS = [
    *("recording", "start", "samples", "fault"),
    *("sample_rate", "channels", "codec", "level_db", "digest", "late_warnings"),
]
Change = Callable[[np.ndarray], np.ndarray]


def prepare(
    source: Source, settings: Mapping[str, Any], change: Change | None = None
) -> tuple[np.ndarray, dict[str, Any]]:
    """A recording's prepared samples, and its recording conditions before any cleaning.

    A `change` comes before the cleaning, as it would in a clinic.
    """
    samples, (header, power, _, digest, warnings) = usable_audio(source)
    checked = header.frames <= DECODE_UP_TO_SECONDS * header.rate
    conditions = {
        "sample_rate": header.rate,
        "channels": header.channels,
        "codec": header.codec,
        "level_db": round(10 * float(np.log10(power)), 2),
        "digest": digest,
        "late_warnings": "" if checked else "; ".join(warnings),
    }
    if change:
        samples = change(samples)
    return clean(samples, settings, overwrite=True), conditions


def write_store(
    sources: Mapping[str, Source],
    settings: Mapping[str, Any],
    store: str | Path,
    change: Change | None = None,
) -> pd.DataFrame:
    """Write the samples to `store` and return their index, where bad audio has a `fault`."""
    rows: list[dict[str, Any]] = []
    with Path(store).open("wb") as stream:
        for recording in progress(list(sources), "audio"):
            try:
                samples, conditions = prepare(sources[recording], settings, change)
            except BadAudio as fault:
                rows.append({"recording": recording, "fault": str(fault)})
                continue
            start = stream.tell() // SAMPLE_TYPE.itemsize
            stream.write(np.ascontiguousarray(samples, dtype=SAMPLE_TYPE).data)
            place = {"start": start, "samples": len(samples)}
            rows.append({"recording": recording, **place, **conditions})
            del samples  # or two long recordings would be held at once
    return pd.DataFrame(rows, columns=INDEX_COLUMNS)
