"""The model card that goes with a saved model."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from voxaudit.report.cells import auc_estimate, estimate
from voxaudit.report.names import listed, model_name, title

RESEARCH_ONLY = "It is for research, and is not validated for any decision about a person."


def model_card(
    facts: Mapping[str, Any], overall: pd.DataFrame, adjusted: pd.DataFrame | None
) -> str:
    """`overall` has this model's rates, and `adjusted` its verdict if it has one."""
    rates, usual, cleaning = overall.set_index("metric"), facts["usual_audio"], facts["cleaning"]
    verdict = "It has no verdict beyond the confounds."
    if adjusted is not None and len(adjusted) == 1:
        verdict = f"With no confound to adjust for, the verdict is “{adjusted['verdict'].item()}”."
    elif adjusted is not None:
        confounds = listed(adjusted["confound"][:-1].map(title))
        verdict = f"Beyond {confounds}, the verdict is “{adjusted['verdict'].iloc[-1]}”."
    encoder, kinds = facts.get("encoder"), facts.get("augment")
    steps = [step for step in ("denoise", "normalise") if cleaning.get(step)]
    sections = {
        "Use": f"It predicts `{facts['label']}` from speech. {RESEARCH_ONLY}"
        + " **It was trained on synthetic data.**" * facts["synthetic"]
        + "\n\n    voxaudit score THIS_FOLDER AUDIO... --out scores.tsv",
        "Model": f"It is {model_name(facts)}, fitted on {facts['speakers']} speakers. "
        + (f"It was trained on degraded copies too, with {listed(kinds)}. " if kinds else "")
        + (
            f"Its encoder is {encoder['name']}, at revision {encoder['revision']}. "
            if encoder
            else ""
        )
        + f"A score above {facts['threshold']:.4g} counts as positive. voxaudit "
        f"{facts['voxaudit']} saved it, in format {facts['format']}.",
        "Performance": f"{facts['tested']}, the AUC was {auc_estimate(rates.loc['auc'])}, "
        f"sensitivity {estimate(rates.loc['sensitivity'])} and "
        f"specificity {estimate(rates.loc['specificity'])}. {verdict} The run's report says for "
        "whom it fails, and how it does at any other site." + _closeness(facts),
        "Audio": f"Nine in ten of its recordings last {_span(usual['seconds'], '.1f')} s, and have "
        f"a bandwidth of {_span(usual['bandwidth'], ',.0f')} Hz. "
        + f"New audio gets the same cleaning: {listed(steps) if steps else 'none'}."
        + " Its recordings were cut to the participant's speech, so cut new ones alike."
        * facts["cut_by_transcripts"],
        "Privacy": _privacy(facts),
    }
    return "# Model card\n" + "".join(f"\n## {name}\n\n{text}\n" for name, text in sections.items())


def _closeness(facts: Mapping[str, Any]) -> str:
    if not (found := facts.get("closeness")):
        return ""
    return (
        "\n\nThose figures are the SVM's, and this is a copy of it, built on made-up points. "
        "On held-out speakers, such a copy made the SVM's decision for "
        f"{found['same_decisions']:.1%} of the recordings. Its risk differed by "
        f"{found['mean_risk']:.3f} on average, and by {found['largest_risk']:.3f} at most. It can "
        "differ more for a recording that is unlike the training set."
    )


def _privacy(facts: Mapping[str, Any]) -> str:
    if facts.get("shareable"):
        return (
            "It holds no participant's features, label or ID, but only fitted numbers and "
            "summaries of the group. That is no formal guarantee: someone who already has a "
            "participant's recording may be able to tell that it was used in training."
        )
    held = (
        "The networks hold no recording, but were trained on participants' voices"
        if facts.get("study") == "nusd"
        else "The weights can hold participants' own features"
    )
    return f"{held}, and can identify them. Share this folder only as you would share the corpus."


def _span(ends: Sequence[float], form: str) -> str:
    return " to ".join(dict.fromkeys(format(end, form) for end in ends))
