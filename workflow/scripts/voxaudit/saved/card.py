"""The model card that goes with a saved model."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd
from scipy.stats import beta

from voxaudit.report.cells import amount, auc_estimate, correlation, estimate
from voxaudit.report.names import listed, model_name, title
from voxaudit.stats.adaptation import FEWEST_TO_CALIBRATE, SPREAD

RESEARCH_ONLY = "It is for research, and is not validated for any decision about a person."
NO_RISK = (
    "It gives no risk, since the training site's would be wrong here and a calibration needs "
    f"{FEWEST_TO_CALIBRATE} local patients and as many controls."
)
NEW_SOUNDS = {
    "speech": "running speech",
    "held": "held sounds",
    "telephone": "audio with a narrow band",
}


def performance_text(
    facts: Mapping[str, Any], overall: pd.DataFrame, adjusted: pd.DataFrame | None
) -> str:
    """`overall` has this model's rates, and `adjusted` its verdict if it has one."""
    rates = overall.set_index("metric")
    verdict = "It has no verdict beyond the confounds."
    if adjusted is not None and len(adjusted) == 1:
        verdict = f"With no confound to adjust for, the verdict is “{adjusted['verdict'].item()}”."
    elif adjusted is not None:
        confounds = listed(adjusted["confound"][:-1].map(title))
        verdict = f"Beyond {confounds}, the verdict is “{adjusted['verdict'].iloc[-1]}”."
    if "ends" in facts:
        figures = (
            f"the concordance (CCC) was {correlation(rates.loc['ccc'])}, and the root mean square "
            f"error (RMSE) {amount(rates.loc['rmse'])}"
        )
    else:
        figures = (
            f"the AUC was {auc_estimate(rates.loc['auc'])}, "
            f"sensitivity {estimate(rates.loc['sensitivity'])} and "
            f"specificity {estimate(rates.loc['specificity'])}"
        )
    return (
        f"{facts['tested']}, {figures}. {verdict} The run's report says for "
        "whom it fails, and how it does at any other site." + _closeness(facts)
    )


def performance_in(card: Path) -> str:
    """The `performance_text` of a saved card, since the model's settings do not hold it."""
    with suppress(OSError, ValueError):
        text = card.read_text(encoding="utf-8")
        if found := re.search(r"^## Performance.*\n([\s\S]*?)^## ", text, re.MULTILINE):
            return found[1].strip()
    return "The first model's card was not there to copy. The run's report has its figures."


def model_card(facts: Mapping[str, Any], performance: str) -> str:
    usual, cleaning, encoder = facts["usual_audio"], facts["cleaning"], facts.get("encoder")
    adapted, kinds = "adaptation" in facts, facts.get("augment")
    steps = [step for step in ("denoise", "normalise") if cleaning.get(step)]
    given = "TABLE" if "tasks" in facts else "TABLE..." if "columns" in facts else "AUDIO..."
    sections = {
        "Use": f"It predicts {_code(facts['label'])} from speech. {RESEARCH_ONLY}"
        + " **It was trained on synthetic data.**" * facts["synthetic"]
        + f"\n\n    voxaudit score THIS_FOLDER {given} --out scores.tsv",
        "Model": f"It is {model_name(facts)}, fitted on {facts['speakers']} speakers. "
        + (f"It was trained on degraded copies too, with {listed(kinds)}. " if kinds else "")
        + (
            f"Its encoder is {encoder['name']}, at revision {encoder['revision']}. "
            if encoder
            else ""
        )
        + f"{_output(facts)} voxaudit "
        f"{facts.get('adaptation', facts)['voxaudit']} saved it, in format {facts['format']}.",
        **({"Tasks": _tasks(facts)} if "tasks" in facts else {}),
        **({"Adapted to a new site": " ".join(adaptation_sentences(facts))} if adapted else {}),
        "Performance" + " before it was adapted" * adapted: performance,
        "Audio": "It was fitted on a table of features, and nothing is known of their audio. New "
        "recordings must be made and measured in the same way."
        if not usual
        else f"Nine in ten of its training recordings last {_span(usual['seconds'], '.1f')} s, "
        f"and have a bandwidth of {_span(usual['bandwidth'], ',.0f')} Hz. "
        + f"New audio gets the same cleaning: {listed(steps) if steps else 'none'}."
        + " Its recordings were cut to the participant's speech, so cut new ones alike."
        * facts["cut_by_transcripts"],
        "Privacy": _privacy(facts)
        + " Of the new site's people it holds counts, fitted numbers and rounded ranges." * adapted,
    }
    return "# Model card\n" + "".join(f"\n## {name}\n\n{text}\n" for name, text in sections.items())


def _output(facts: Mapping[str, Any]) -> str:
    if "ends" in facts:
        return f"`predicted` is its estimate, which never goes beyond {_span(facts['ends'], 'g')}."
    return f"A score above {_threshold(facts['threshold'])} counts as positive."


def _tasks(facts: Mapping[str, Any]) -> str:
    first = "the features" if "columns" in facts else "`path`"
    return (
        f"It decides once a person and visit, so its table needs {first}, `speaker`, `task` and "
        "any `visit`. Each task has a model of its own, with the weight below. Any other task goes "
        "to a model of them all. Tasks may be missing, but the figures below hold for people who "
        "do the tasks that those in training did.\n"
    ) + "".join(
        f"\n- {_code(each['task']) if each['task'] else 'Any other'}: {each['weight']:.0%}"
        for each in facts["tasks"]
    )


def _code(text: str) -> str:
    """A user's text, which Markdown must show as it is."""
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"


def adaptation_sentences(facts: Mapping[str, Any]) -> list[str]:
    """What `adapt` did, and what the model's columns mean since."""
    done = facts["adaptation"]
    controls, patients, aim = done["controls"], done["patients"], done["specificity"]
    # The share of all controls that lies under one of a sample's follows a beta distribution.
    low, high = beta.ppf(SPREAD, aim * (controls + 1), (1 - aim) * (controls + 1))
    found = [
        f"It was adapted to a site with {controls} controls and {patients or 'no'} "
        f"patient{'s' * (patients != 1)}"
        + ", in place of an earlier adaptation" * done["replaces_another"]
        + ". Its scores are unchanged, and its thresholds hold for that site alone.",
        f"`flagged` is set to clear {100 * aim:g}% of such controls. For nine in ten samples of "
        f"this size, the share that it truly clears is about {low:.0%} to {high:.0%}.",
    ]
    if done["scale"]:
        found += [
            "`predicted` is set for the best balance of sensitivity and specificity, and `risk` "
            f"holds where {done['scale']['prevalence']:.0%} of people have the condition.",
            f"On these people its AUC is {auc_estimate(pd.Series(done['auc']))}"
            + ", so it is not shown to beat chance here" * (not done["auc"]["above_chance"])
            + ".",
        ]
    else:
        found += [
            "`predicted` is the same decision. How many patients it finds here is unknown.",
            NO_RISK,
        ]
    if done["flags_nobody"]:
        found.append("So many controls get the highest possible score that it can flag nobody.")
    if new := [NEW_SOUNDS[sign] for sign in done.get("new_sounds", ())]:
        found.append(
            f"The site has {listed(new)}, which the model was not trained on and now decides on. "
            "Test it on patients there before you trust it."
        )
    return found


def _threshold(value: float) -> str:
    """With enough digits that one just under 1 never reads as 1."""
    digits = next((n for n in range(4, 17) if value == 1 or f"{value:.{n}g}" != "1"), 4)
    return f"{value:.{digits}g}"


def _closeness(facts: Mapping[str, Any]) -> str:
    if not (found := facts.get("closeness")):
        return ""
    return (
        "\n\nThose figures are the SVM's, and this is a copy of it, built on made-up points. "
        + "Each task has a copy, and what follows is of the least close one. " * ("tasks" in facts)
        + "On held-out speakers, such a copy made the SVM's decision for "
        f"{found['same_decisions']:.1%} of the recordings. Its risk differed by "
        f"{found['mean_risk']:.3f} on average, and by {found['largest_risk']:.3f} at most. It can "
        "differ more for a recording that is unlike the training set."
    )


def _privacy(facts: Mapping[str, Any]) -> str:
    if facts.get("shareable"):
        return (
            f"It holds no participant's features, {'score' if 'ends' in facts else 'label'} or ID, "
            "but only fitted numbers and "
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
