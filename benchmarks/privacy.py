"""Can an embedding keep its label and lose its speaker, against an attacker who refits?

The target: at most half of the attacker's accuracy above chance is left, on unseen speakers, for
at most 3 points of macro F1. Runs are kept under --out, so a stopped experiment resumes.
"""

import argparse
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import torch

from privacy_runs import FOLDS, Embedded, Experiment
from voxaudit.digests import digest
from voxaudit.nusd.scoring import decide
from voxaudit.privacy.enrolment import speaker_means, split_pieces
from voxaudit.privacy.identification import linear_probe, nonlinear_probe
from voxaudit.privacy.outcome import Outcome, paired_change, pooled
from voxaudit.report.style import MARKERS, PALETTE, new_figure, save_figure
from voxaudit.stats.f1 import compare_f1, f1_table
from voxaudit.tables import write_table
from voxaudit.workflow.fingerprint import read_code

SEEDS = (1000, 1100, 1200)
MOST_LEAK_LEFT, MOST_F1_LOST = 0.5, 0.03
EXTRACTION = dict.fromkeys(["stem", "block1", "block2", "block3"], 1)

Setting = dict[str, Any]
# Settings are the keys of `nusd.variants`.
APPROACHES: dict[str, list[Setting]] = {
    "baseline": [{}],
    "loss maximisation": [{"objective": "maximise", "lambda": 0.03}],
    "true adversary": [
        *({"objective": "adversary", "lambda": weight} for weight in (0.1, 1)),
        {"objective": "adversary", "blocks": EXTRACTION},
    ],
    "loss equalisation": [{"objective": "equalise", "lambda": 10}],
    "adversary with equalisation": [{"objective": "confuse", "lambda": w} for w in (1, 10)],
    "narrow embedding": [{"dimensions": size} for size in (8, 2)],
    "principal components": [{"components": size} for size in (32, 16, 8, 4, 2, 1)],
    "added noise": [{"noise": size} for size in (0.1, 0.25, 0.5, 1, 2)],
}


class Result(NamedTuple):
    decisions: pd.DataFrame  # speaker, truth and predicted, once for each seed
    attacks: dict[str, Outcome]

    @property
    def f1(self) -> float:
        return float(f1_table(self.decisions, draws=10)["value"][0])

    @property
    def attack(self) -> Outcome:
        """The stronger of the two attackers who get one segment."""
        probes = self.attacks["linear"], self.attacks["nonlinear"]
        return max(probes, key=lambda outcome: outcome.scores.mean())


def averaging_probe(vectors: np.ndarray, pieces: pd.DataFrame) -> Outcome:
    """The linear probe, for an attacker who knows which test segments are one person's."""
    split, vectors = split_pieces(pieces, 2), vectors.copy()
    means = speaker_means(vectors[split.test], split.test_speaker)
    vectors[split.test] = means[split.test_speaker]
    return linear_probe(vectors, pieces)


def measure(folds: Sequence[Sequence[Embedded]]) -> Result:
    """`folds` holds, for each fold, its speakers' segments under each seed."""
    decisions = pd.concat(
        run.pieces.assign(vote=run.votes).groupby(["speaker", "truth"])["vote"].mean()
        for seeds in folds
        for run in seeds
    ).reset_index()
    attacks = {}
    probes = {"linear": linear_probe, "nonlinear": nonlinear_probe, "averaging": averaging_probe}
    for name, probe in probes.items():
        parts = [pooled([probe(r.vectors.astype(float), r.pieces) for r in s]) for s in folds]
        scores = np.concatenate([part.scores for part in parts])
        chance = sum(part.chance * len(part.scores) for part in parts) / len(scores)
        attacks[name] = replace(parts[0], scores=scores, chance=chance)
    return Result(decisions.assign(predicted=decide(decisions["vote"].to_numpy())), attacks)


def choose(experiment: Experiment, settings: list[Setting], rotation: int) -> Setting:
    """The least leaky setting that keeps F1 on the choosing speakers; else the best in F1."""
    baseline, *results = (
        measure([[experiment.embedded(setting, rotation, SEEDS[0], "dev")]])
        for setting in [{}, *settings]
    )
    cost = [(max(baseline.f1 - r.f1, MOST_F1_LOST), r.attack.scores.mean()) for r in results]
    return settings[cost.index(min(cost))]


def reported(experiment: Experiment, chosen: Sequence[Setting], seeds: Sequence[int]) -> Result:
    """Every speaker, each under the setting of the rotation that reports them."""
    return measure(
        [
            [experiment.embedded(setting, rotation, seed, "test") for seed in seeds]
            for rotation, setting in enumerate(chosen)
        ]
    )


def against(result: Result, baseline: Result) -> dict[str, Any]:
    """Paired changes from the baseline, with 95% intervals over speakers."""
    f1 = compare_f1(result.decisions, baseline.decisions).iloc[0]
    ours, theirs = (r.attack.scores - r.attack.chance for r in (result, baseline))
    draws = np.random.default_rng(0).integers(len(ours), size=(10_000, len(ours)))
    low, high = np.quantile(ours[draws].sum(axis=1) / theirs[draws].sum(axis=1), [0.025, 0.975])
    left, change = ours.sum() / theirs.sum(), paired_change(result.attack, baseline.attack)
    return {
        "f1": f1["value_a"],
        **{"f1_change": f1["difference"], "f1_low": f1["low"], "f1_high": f1["high"]},
        **{name: outcome.scores.mean() for name, outcome in result.attacks.items()},
        **dict(zip(["attacker_change", "attacker_low", "attacker_high"], change, strict=True)),
        **{"chance": result.attack.chance, "left": left, "left_low": low, "left_high": high},
        "left_averaging": _above_chance(result, "averaging") / _above_chance(baseline, "averaging"),
        "speakers": len(ours),
        "met": left <= MOST_LEAK_LEFT and f1["difference"] >= -MOST_F1_LOST,
    }


def _above_chance(result: Result, attack: str) -> float:
    return float(result.attacks[attack].scores.mean() - result.attacks[attack].chance)


def curve(experiment: Experiment) -> Iterator[dict[str, Any]]:
    """Every setting on the reported speakers, with the first seed. Nothing is chosen by it."""
    baseline = reported(experiment, [{}] * FOLDS, SEEDS[:1])
    for approach, settings in APPROACHES.items():
        for setting in settings:
            result = reported(experiment, [setting] * FOLDS, SEEDS[:1])
            yield {"approach": approach, "setting": str(setting), **against(result, baseline)}


def outcome(experiment: Experiment, seeds: Sequence[int]) -> Iterator[dict[str, Any]]:
    baseline = reported(experiment, [{}] * FOLDS, seeds)
    for approach, settings in APPROACHES.items():
        chosen = [choose(experiment, settings, rotation) for rotation in range(FOLDS)]
        result = reported(experiment, chosen, seeds)
        yield {"approach": approach, **against(result, baseline), "chosen": str(chosen)}


def draw(points: pd.DataFrame, path: Path) -> None:
    figure = new_figure(5.6, 3)
    panel = figure.subplots()
    f1 = 100 * points["f1"].iloc[0]
    goal = f1 - 100 * MOST_F1_LOST
    panel.fill_between([0, 100 * MOST_LEAK_LEFT], goal, 100, color="0.9", label="the target")
    panel.plot(100, f1, "*", color="0.4", markersize=10, label="baseline")
    for (name, rows), colour, marker in zip(
        points[1:].groupby("approach", sort=False), PALETTE, MARKERS, strict=False
    ):
        rows = rows.sort_values("left")
        panel.plot(
            100 * rows["left"],
            100 * rows["f1"],
            label=name,
            color=colour,
            marker=marker,
            ms=4,
            lw=0.8,
        )
    panel.set(xlabel="The attacker's accuracy above chance, % of the baseline's")
    panel.set(ylabel="Macro F1, %")
    figure.legend(loc="outside right center")
    save_figure(figure, [path], synthetic=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path, required=True, help="a manifest of real speech")
    parser.add_argument("--label", default="gender")
    parser.add_argument("--seeds", type=int, choices=range(1, len(SEEDS) + 1), default=len(SEEDS))
    parser.add_argument("--out", type=Path, default=Path("results/privacy_experiment"))
    arguments = parser.parse_args()
    torch.set_num_threads(1)

    experiment = Experiment.from_manifest(arguments.corpus, arguments.label, arguments.out)
    seeds = SEEDS[: arguments.seeds]
    stamp = digest([seeds, read_code(Path(__file__)).digest])
    for name, rows in (("curve", curve(experiment)), ("outcome", outcome(experiment, seeds))):
        kept = experiment.cache / f"{name}_{stamp}.parquet"
        if not kept.exists():
            pd.DataFrame(rows).to_parquet(kept.with_suffix(".partial"))
            kept.with_suffix(".partial").replace(kept)
        table = pd.read_parquet(kept)
        write_table(table, arguments.out / f"{name}.tsv")
        print(table.to_string(float_format="{:.3f}".format))
        if name == "curve":
            draw(table, arguments.out / "curve.png")


if __name__ == "__main__":
    main()
