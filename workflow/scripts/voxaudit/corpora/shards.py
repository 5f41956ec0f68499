"""Dealing recordings into shards, the units in which audio and features are redone."""

import zlib
from collections.abc import Mapping
from typing import Any

from voxaudit.audio.source import Source
from voxaudit.digests import digest
from voxaudit.tables import read_json


def plan_shards(entries: Mapping[str, Mapping[str, Any]], shards: int) -> dict[str, dict[str, Any]]:
    """For each shard: its recordings, their length, and a digest of their audio. It may be empty.

    A recording's shard follows from its ID alone, and the digest from nothing but content and
    intervals. So a new label or a moved corpus redoes nothing, and a new recording one shard.
    """
    members: dict[str, list[str]] = {str(shard): [] for shard in range(shards)}
    for recording in sorted(entries):
        members[str(zlib.crc32(recording.encode()) % shards)].append(recording)

    def content(recording: str) -> list[Any]:
        source = entries[recording]["source"]
        return [recording, entries[recording]["digest"], source["intervals"], source["interviewer"]]

    return {
        shard: {
            "recordings": names,
            "seconds": sum(entries[name]["seconds"] for name in names),
            "longest": max((entries[name]["seconds"] for name in names), default=0),
            "digest": digest([content(name) for name in names]),
        }
        for shard, names in members.items()
    }


def read_sources(plan: str) -> dict[str, Source]:
    return {name: Source(**source) for name, source in read_json(plan)["sources"].items()}
