"""What the answers and the methods say where the headline was trained on degraded copies too."""

from collections.abc import Mapping
from typing import Any

from voxaudit.report.answers.limits import optional
from voxaudit.report.cells import amount, change
from voxaudit.report.names import listed, title
from voxaudit.report.results import Results
from voxaudit.report.tables.augmentation import tested_on
from voxaudit.stats.intervals import ALPHA

DRAWN = {
    "reverberation": "a statistical room",
    "noise": "coloured noise",
    "telephone": "a telephone line",
    "codec": "MP3 or AAC coding",
    "level": "another level",
}


def augmentation_sentences(results: Results) -> list[str]:
    """It claims a gain or a loss only where one stands after Holm's correction."""
    if (table := optional(results, "augmentation")).empty:
        return []
    metric, good = ("rmse", -1) if results.is_scored else ("uar", 1)
    rows = table[table["metric"] == metric]
    clean, shown = rows.iloc[0].rename({"change": "value"}), rows[rows["p_holm"] < ALPHA]
    size = amount(clean) if results.is_scored else change(*clean[["value", "low", "high"]])
    better, worse = (tested_on(shown[sign * shown["change"] > 0]) for sign in (good, -good))
    findings = [
        f"it is shown to {verb} {listed(where)}"
        for verb, where in (("help", better), ("hurt", worse))
        if len(where)
    ]
    return [
        f"Training on degraded copies too changes its {title(metric)} on the audio as it is by "
        f"{size}, and {', but '.join(findings) or 'no gain or loss in it is shown in any test'}."
    ]


def augmentation_methods(settings: Mapping[str, Any], scored: bool) -> str:
    count = settings["augment_copies"]
    kinds = listed(words for kind, words in DRAWN.items() if kind in settings["augment"])
    mix = "a random mix of " * (len(settings["augment"]) > 1)
    return (
        f"The headline was trained on {count} degraded {'copy' if count == 1 else 'copies'} of "
        f"each recording too, made before any cleaning with {mix}{kinds} (seed "
        f"{settings['augment_seed']}). Their settings were drawn from families that leave out "
        "those of the tests on changed audio. In each fit, a recording weighed as much as its "
        "copies together. They stayed with their speaker in every fold, tuning and choice of "
        "model. No copy counts in any result"
        f"{'' if scored else ', or was used to set risks and thresholds'}. The same procedure "
        "without the copies was run on the same folds, for a paired comparison."
    )
