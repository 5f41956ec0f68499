"""Whether a model can judge a recording, and how that is unlike what it knows. Nothing is scored.

Each kind of sound that a model may be unable to judge has a sign, which is above 0 for that kind.
A model holds a limit for each sign, and no more. The limit is higher where its own recordings
show the sign, and is None where the kind is usual among them.
"""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from voxaudit.audio.prepare import prepare
from voxaudit.audio.profile import UNLIKE, describe, even_sample
from voxaudit.audio.source import Source
from voxaudit.audio.traits import Traits, traits
from voxaudit.saved.folder import NO_VOICE
from voxaudit.stats.folds import is_score

REASONS = {
    "noise": f"{NO_VOICE}: it sounds like noise",
    "music": f"{NO_VOICE}: it sounds like music or a machine",
    "speech": "another task: it sounds like running speech, and the model knows held sounds",
    "held": "another task: it sounds like a held sound, and the model knows running speech",
    "telephone": "a telephone band: the model knows only recordings with a wider band",
}
# What a site can make known that the training set lacked. Noise and music are never a site's way.
OF_A_SITE = ("speech", "held", "telephone")
# With this share of its recordings of a kind, such as whispers or calls, a model knows that kind.
USUAL_SHARE = 0.25
# Otherwise a limit lets this share of each class pass. It is rounded, so it is nobody's own value.
PASSING, STEP = 0.98, 0.25
# For a score, the classes are its lowest fifth, its highest, and the rest. Either may be the worst.
END_SHARES = (0.2, 0.8)
STRAY = 0.5  # a sign beyond this is no variation of the usual, but another kind of sound
UNLIKE_DB, UNLIKE_FEATURES = 6, 0.2
ASPECTS = {
    "bandwidth": ("bandwidth", "Hz"),
    "seconds": ("length", "s"),
    "level_db": ("level", "dB"),
}
NARROW, WIDEST_CALL = 4000, 6500  # in Hz. A gentle filter leaves something well above its band.
Limits = dict[str, float | None]


class Heard(NamedTuple):
    """`found` has the `ASPECTS` and the signs, and `warnings` are those of `check`."""

    found: dict[str, float]
    warnings: list[str]


class Judgement(NamedTuple):
    withheld: str | None  # why the recording may get no decision
    warnings: list[str]


def hear(
    source: Source, cleaning: Mapping[str, Any], checked: Collection[str]
) -> tuple[np.ndarray, Heard]:
    """The prepared samples too. `checked` lacks a long file's warnings, which decoding gives."""
    samples, conditions = prepare(source, cleaning)
    warnings = [*checked, *filter(None, [conditions["late_warnings"]])]
    return samples, Heard(measured(samples, conditions), warnings)


def measured(samples: np.ndarray, conditions: Mapping[str, Any]) -> dict[str, float]:
    found = describe(samples, conditions)
    return found | signs(traits(samples), found["bandwidth"])


def signs(sound: Traits, bandwidth: float) -> dict[str, float]:
    """The bounds were set on the voices and sounds that benchmarks/withholding.py keeps apart."""

    def over(value: float, bound: float) -> float:
        return math.log2(max(value, 1e-6) / bound)

    # A voice with no pitch still has the resonances of a mouth, or moves in syllables.
    smooth = -over(sound.resonance, 2.5 if sound.aperiodicity > 0.65 else 1.3)
    # Under 100 Hz a line has only its own low, flat floor. A room rumbles, or has a slope.
    bare = min(-28 - sound.lowest, -8.3 - sound.low + 0.7 * max(sound.lowest, -42))
    return {
        "noise": max(min(smooth, -over(sound.change, 3.3)), over(sound.jump, 6)),
        "music": max(
            -over(sound.wobble, 1.2),  # no voice holds a pitch so still,
            -over(sound.aperiodicity, 0.0013),  # or repeats so exactly,
            (sound.falling - 0.86) / 0.1,  # or is struck
            -sound.drift - 1,  # and dies away,
            min((sound.high_lines - 0.73) / 0.1, over(sound.change, 2.2)),  # or keeps its lines
            min(-over(sound.wobble, 2.6), over(sound.change, 3.5)),  # while its timbre moves
            _ensemble(sound),
        ),
        "speech": over(sound.change, 3.9),
        "held": -over(sound.change, 3.3),
        "telephone": bare / 10 if bandwidth <= WIDEST_CALL else -math.inf,
    }


def _ensemble(sound: Traits) -> float:
    """Several instruments have steady partials and a bass, and yet no one pitch or timbre.

    A hoarse voice has no clear pitch either, but its partials are unsteady.
    """
    return (
        1.14
        - 0.64 * np.log2(max(sound.wobble, 0.3))
        + 0.18 * np.log2(max(sound.aperiodicity, 1e-3))
        + 0.46 * np.log2(np.clip(sound.change, 0.5, 4))
        + 0.066 * np.clip(sound.bass, -30, -5)
        + 0.96 * sound.low_lines
        + 1.38 * sound.high_lines
    )


def known_sounds(
    audio: Mapping[str, np.ndarray],
    audio_index: pd.DataFrame,
    classes: pd.Series,
    augment: Collection[str] = (),
) -> dict[str, Any]:
    """The facts by which a model judges. `classes` has each recording's label or score, by its ID.

    `augment` names the changes whose copies the model was trained on too.
    """
    index, tables = audio_index.set_index("recording"), []
    if is_score(classes):
        shares = (classes.rank() - 0.5) / len(classes)
        classes = pd.Series(np.digitize(shares, END_SHARES), classes.index)
    for _, members in classes.groupby(classes):
        names = even_sample(members.index)
        tables.append(pd.DataFrame([measured(audio[name], index.loc[name]) for name in names]))
    limits = widest_limits([{sign: _limit(table[sign]) for sign in REASONS} for table in tables])
    if "telephone" in augment:
        limits["telephone"] = None
    return {"limits": limits, "augment": [*augment]}


def widest_limits(several: Sequence[Limits]) -> Limits:
    return {sign: _widest(*(limits[sign] for limits in several)) for sign in REASONS}


def local_sounds(facts: Mapping[str, Any], local: pd.DataFrame) -> Limits:
    """The model's limits, widened for a site. A few stray recordings there widen nothing."""
    limits = facts.get("limits") or dict.fromkeys(REASONS, 0.0) | _voiceless_limit(facts)
    voices = local[_within(local, limits, "noise") & _within(local, limits, "music")]
    mostly_voices = 2 * len(voices) > len(local)
    shown = voices[[*OF_A_SITE]] > 0
    shown["telephone"] |= voices["bandwidth"] <= NARROW  # some of these pass for calls
    found: Limits = {}
    for sign in REASONS:
        usual = sign in shown and mostly_voices and shown[sign].mean() >= USUAL_SHARE
        near = local[sign][local[sign] <= STRAY]
        found[sign] = _widest(limits[sign], None if usual else _bound(near) * mostly_voices)
    return found


def _within(table: pd.DataFrame, limits: Limits, sign: str) -> pd.Series:
    return table[sign] <= (math.inf if limits[sign] is None else limits[sign])


def _voiceless_limit(facts: Mapping[str, Any]) -> Limits:
    return {"noise": None} if facts.get("voiceless_share", 0) >= USUAL_SHARE else {}


def _limit(values: pd.Series) -> float | None:
    return None if (values > 0).mean() >= USUAL_SHARE else _bound(values)


def _bound(values: pd.Series) -> float:
    """By the lower of two neighbours, so that one recording never sets it."""
    edge = values.quantile(PASSING, interpolation="lower") if len(values) > 1 else 0
    return STEP * (math.floor(edge / STEP) + 1) if edge > 0 else 0.0


def _widest(*limits: float | None) -> float | None:
    bounds = [limit for limit in limits if limit is not None]
    return max(bounds) if len(bounds) == len(limits) else None


def judge(heard: Heard, facts: Mapping[str, Any]) -> Judgement:
    """An adapted model goes by its site, since its thresholds hold for no other."""
    if reason := withheld(heard, facts):
        return Judgement(reason, heard.warnings)
    return Judgement(None, [*heard.warnings, *_unlike(heard.found, facts)])


def withheld(heard: Heard, facts: Mapping[str, Any]) -> str | None:
    if limits := facts.get("adaptation", facts).get("limits"):
        beyond = (s for s in REASONS if limits[s] is not None and heard.found[s] > limits[s])
        return next(map(REASONS.get, beyond), None)
    # The first two formats have no limits, and withhold only what has no pitch.
    voiceless = next((warning for warning in heard.warnings if NO_VOICE in warning), None)
    return None if _voiceless_limit(facts) else voiceless


def _whose(facts: Mapping[str, Any]) -> str:
    return "the adapted site's" if "adaptation" in facts else "the training set's"


def _unlike(found: Mapping[str, float], facts: Mapping[str, Any]) -> Iterator[str]:
    known = facts.get("adaptation", facts)
    for name, (aspect, unit) in ASPECTS.items():
        low, high = known["usual_audio"][name]
        if name in UNLIKE:
            usual = low / UNLIKE[name] <= found[name] <= high * UNLIKE[name]
        else:
            usual = (
                facts["cleaning"].get("normalise")
                or low - UNLIKE_DB <= found[name] <= high + UNLIKE_DB
            )
        if name == "bandwidth" and "telephone" in known.get("augment", ()):
            usual = usual or found["telephone"] > 0
        if not usual:
            sizes = f"{found[name]:.4g} {unit}, against {low:.4g} to {high:.4g}"
            yield f"the {aspect} is unlike {_whose(facts)}: {sizes}"


def unlike_features(outside: float, facts: Mapping[str, Any]) -> list[str]:
    """`outside` is the share of a recording's features that lie outside the training range."""
    if "adaptation" not in facts:
        return ["many features lie outside the training set's range"] * (outside > UNLIKE_FEATURES)
    low, high = facts["adaptation"]["usual_outside"]
    usual = low - UNLIKE_FEATURES <= outside <= high + UNLIKE_FEATURES
    return [f"the features are unlike {_whose(facts)}"] * (not usual)
