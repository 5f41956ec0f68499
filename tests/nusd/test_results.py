"""From invented votes and embeddings to the study's tables."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import special_ortho_group

from voxaudit.evaluation.evaluate import for_each_model
from voxaudit.nusd import results
from voxaudit.nusd.cohort import why_untrainable
from voxaudit.nusd.ensemble import average_runs, leakage_table
from voxaudit.nusd.results import comparison_table, score_table
from voxaudit.nusd.table2 import published_table, table2
from voxaudit.report.figures.nusd import draw_beta, draw_tradeoff
from voxaudit.report.tables import nusd as nusd_tables
from voxaudit.report.tables.nusd_table2 import table2_displays
from voxaudit.stats.gaps import gap_table

REPORTED = ["baseline", "usd", "5"]
# The confusion matrices (TN, FP, FN, TP) behind the paper's three ECAPA rows.
CONFUSIONS = {"baseline": (16, 7, 5, 7), "usd": (19, 4, 5, 7), "5": (20, 3, 5, 7)}
CHANCE = (12, 11, 6, 6)


def votes(confusion, split="dev"):
    names = [f"{split}{n}" for n in range(sum(confusion))]
    truth, score = np.repeat([0, 0, 1, 1], confusion), np.repeat([0.2, 0.8, 0.2, 0.8], confusion)
    return pd.DataFrame(
        {"recording": names, "speaker": names, "set": split, "truth": truth, "score": score}
    )


def predictions(test=None):
    parts = []
    for setting, confusion in CONFUSIONS.items():
        for epoch, dev in (("selected", confusion), ("last", CHANCE)):
            sets = [votes(dev), *([votes(test, "test")] if test else [])]
            parts.append(pd.concat(sets).assign(model="ecapa", setting=setting, epoch=epoch))
    return pd.concat(parts, ignore_index=True)


def privacy(pieces_each=8):
    who = np.repeat(np.arange(12), pieces_each)
    rng = np.random.default_rng(0)
    noise = rng.normal(size=(1, len(who), 16))
    baseline = noise + 3 * rng.normal(size=(12, 16))[who]
    rotated = baseline @ special_ortho_group.rvs(16, random_state=0)
    stacks = {"baseline": baseline, "usd": rotated, "5": noise, "reseeded": -baseline}
    pieces = pd.DataFrame({"speaker": who, "recording": who, "order": range(len(who))})
    table = leakage_table(stacks, pieces.assign(gender=None))
    return table.assign(model="ecapa", reported=table["setting"].isin(REPORTED)).replace("", None)


def summary(scores, attacks, published=False):
    runs = pd.DataFrame({"model": "ecapa", "setting": REPORTED, "parameters": 609_508})
    return table2(scores, attacks, runs, published=published)


def test_runs_average_their_fractions_and_not_their_decisions():
    runs = [votes((1, 0, 0, 1)).assign(score=s) for s in ([0.6, 0.4], [0.6, 0.4], [0.3, 0.9])]
    averaged = average_runs(runs)
    assert list(averaged) == ["recording", "speaker", "set", "truth", "score", "predicted"]
    assert averaged["predicted"].tolist() == [0, 1]


def test_the_papers_votes_give_the_papers_table():
    table = summary(score_table(predictions(), REPORTED), privacy(), published=True)
    ours = table[table["source"] == "ours"]
    theirs = published_table().query("model == 'ecapa'")
    columns = ["f1_avg", "f1_nd", "f1_d", "dev_speakers", "dev_positive"]
    np.testing.assert_allclose(ours[columns].astype(float), theirs[columns], atol=1e-4)
    assert (ours["f1_avg_last"] < 0.51).all()
    assert ours["f1_avg_test"].isna().all()

    paper, checks = table2_displays(table, "depression")
    assert "35 dev speakers (12 positive)" in paper.caption
    assert paper.cells["Source"][:6].tolist() == ["ours", "published"] * 3
    assert "no labelled test set" in checks.note


@pytest.mark.parametrize(
    ("test", "headline"),
    [
        (None, ["dev", "last"]),
        ((5, 1, 0, 0), ["dev", "last"]),
        ((5, 1, 1, 5), ["test", "selected"]),
    ],
)
def test_the_headline_is_never_the_score_that_was_selected_for(test, headline):
    scores = score_table(predictions(test), REPORTED)
    assert scores.loc[scores["headline"], ["set", "epoch"]].drop_duplicates().values.tolist() == [
        headline
    ]


def test_a_speakers_recordings_vote_together():
    one = predictions()
    split = [one.assign(score=one["score"] + change) for change in (0.35, -0.35)]
    assert score_table(pd.concat(split), REPORTED)["value"].tolist() == pytest.approx(
        score_table(one, REPORTED)["value"].tolist()
    )


def test_the_papers_headline_gain_is_one_speaker_and_no_finding():
    table = comparison_table(predictions(), REPORTED).query("epoch == 'selected'")
    row = table.query("setting_a == '5' and setting_b == 'usd'").iloc[0]
    assert row["difference"] == pytest.approx(0.7349 - 0.7086, abs=2e-4)
    assert row["low"] < 0 < row["high"]
    assert len(table) == 3
    assert (table["p_holm"] > 0.05).all()
    assert nusd_tables.comparison_display(comparison_table(predictions(), ["baseline"])).cells.empty


def test_a_planted_gap_is_found_whatever_the_attribute_is_called():
    stacked = predictions(test=(30, 30, 0, 30))
    groups = np.repeat(["a", "b", "a", "b"], [30, 30, 15, 15])
    attributes = pd.DataFrame({"model": pd.Categorical(groups)}, [f"test{n}" for n in range(90)])
    rows = results.predictions(results.unbiased(stacked, ["usd"]), attributes)
    gaps = for_each_model(lambda part: gap_table(part, ["model"]), rows, attributes)
    gaps = gaps.set_index("metric")
    assert gaps.loc["specificity", ["setting", "set", "gap", "verdict"]].tolist() == [
        *("usd", "test", 1, "gap found")
    ]
    assert gaps.loc["sensitivity", "gap"] == 0


def test_only_real_protection_moves_the_refitted_probes():
    table = summary(score_table(predictions(), REPORTED), privacy()).set_index("setting")
    assert table.loc["baseline", "sid_paper"] == 1
    assert (table["sid_reseeded"] < 0.2).all()
    assert table.loc["usd", "sid_paper"] < 0.3 < 0.95 < table.loc["usd", "sid_refitted"]
    assert table.loc["5", "sid_refitted"] < 0.3
    changes = privacy().query("attack == 'linear_probe'").set_index("setting")
    assert changes.loc["5", "change_high"] < -0.5 < changes.loc["usd", "change_low"]


def test_skipped_probes_leave_tables_and_figures_that_say_so():
    scores, attacks = score_table(predictions(), REPORTED), privacy(pieces_each=1)
    assert "two or more pieces" in table2_displays(summary(scores, attacks), "ill")[1].note
    assert "Linear is skipped: it needs" in nusd_tables.privacy_display(attacks).note
    panels = draw_tradeoff(scores, attacks, "ill").axes
    assert all("skipped" in panel.texts[0].get_text() for panel in panels)


def test_figure_1_draws_the_scores_and_both_reference_lines():
    panel = draw_beta(score_table(predictions(), REPORTED), "ill").axes[0]
    heights = [line.get_ydata()[0] for line in panel.lines]
    assert heights == pytest.approx([0.6329, 0.7086, 0.7349], abs=1e-4)


def test_a_split_without_both_classes_cannot_be_trained_on():
    cohort = pd.concat([votes((2, 0, 0, 2), "train"), votes((3, 0, 0, 0))])
    assert "dev split has 3 negative and 0 positive" in why_untrainable(cohort)
    assert why_untrainable(pd.concat([cohort, votes((0, 0, 0, 1))])) == ""
