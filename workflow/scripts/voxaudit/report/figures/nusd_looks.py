"""How the NUSD study's settings look in a figure."""

from collections.abc import Iterable

from voxaudit.report.nusd_names import is_variant
from voxaudit.report.style import MARKERS, PALETTE


def method_look(setting: str, settings: Iterable[str] = ()) -> tuple[str, str]:
    """A colour and a marker, the same in every figure. Variants take turns among `settings`."""
    if is_variant(setting):
        turn = sorted(filter(is_variant, {*settings})).index(setting)
        return PALETTE[4 + turn % 3], MARKERS[(4 + turn) % len(MARKERS)]
    place = {"baseline": 0, "usd": 1, "reseeded": 3}.get(setting, 2)
    return PALETTE[place], MARKERS[place]
