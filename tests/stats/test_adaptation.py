"""A threshold from a few local people, on synthetic scores."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, ndtr, ndtri

from voxaudit.audit.recovery import hold_out_recovery
from voxaudit.errors import Skipped
from voxaudit.publish.recovery import coarse_recovery
from voxaudit.report.recovery import draw_recovery, recovery_display, recovery_sentences
from voxaudit.stats.adaptation import TooFewControls, controls_needed, fit_site, recovery_table


def fit(margins, truth=None, speakers=None, specificity=0.9):
    truth = np.zeros(len(margins), int) if truth is None else truth
    speakers = np.arange(len(margins)) if speakers is None else speakers
    return fit_site(margins, truth, speakers, specificity)


@pytest.mark.parametrize(("count", "aim"), [(9, 0.9), (10, 0.9), (40, 0.9), (19, 0.95), (40, 0.8)])
def test_new_controls_get_the_promised_specificity_from_a_cut_that_is_nobodys_score(count, aim):
    samples = np.random.default_rng(0).normal(size=(1000, count))
    cuts = np.array([fit(sample, specificity=aim).cut for sample in samples])
    assert aim <= ndtr(cuts).mean() < aim + 0.03
    assert not (samples == cuts[:, None]).any()


@pytest.mark.parametrize(("aim", "needed"), [(0.8, 4), (0.9, 9), (0.95, 19), (0.99, 99)])
def test_too_few_people_are_refused_however_many_recordings_they_made(aim, needed):
    assert controls_needed(aim) == needed
    with pytest.raises(TooFewControls, match=f"at least {needed} controls"):
        fit(np.arange(200.0), speakers=np.arange(200) % (needed - 1), specificity=aim)


def test_a_person_with_many_recordings_counts_once():
    margins = np.arange(40.0)
    many = fit(np.r_[margins, np.zeros(99)], speakers=np.r_[np.arange(40), np.zeros(99)])
    assert many.cut == fit(margins).cut == 36.25


def test_tied_controls_are_all_cleared():
    assert not fit(np.ones(20)).columns(np.ones(3))["flagged"].any()


def test_risks_need_patients_and_are_then_the_true_ones():
    truth = np.r_[np.zeros(3000, int), np.ones(1000, int)]
    margins, new = np.random.default_rng(0).normal(5 + 2 * truth), np.array([4, 5.9, 6.1, 8])
    found = fit(margins, truth).columns(new)
    assert found["risk"] == pytest.approx(expit(2 * (new - 6) - np.log(3)), abs=0.03)
    assert list(found["predicted"]) == [0, 0, 1, 1]
    assert list(found["flagged"]) == [0, 0, 0, 1]
    few = fit(margins[:3009], truth[:3009]).columns(new)
    assert np.isnan([few["risk"], few["risk_prevalence"]]).all()
    assert list(few["predicted"]) == [0, 0, 0, 1]


def site(controls, patients):
    """Every score is 3 too high for the training set's thresholds."""
    truth = np.r_[np.zeros(controls, int), np.ones(patients, int)]
    score = 3 + 2 * truth + np.concatenate([*map(evenly_normal, (controls, patients))])
    decisions = {"predicted": 1 * (score > 1), "flagged": 1 * (score > 1.28)}
    return pd.DataFrame({"truth": truth, "score": score, **decisions})


def evenly_normal(count):
    return ndtri((np.arange(count) + 0.5) / max(count, 1))


def rates(frame):
    return recovery_table(frame, 0.9).set_index(["local", "people", "metric"])


def test_the_rates_recover_as_theory_says():
    found = rates(site(600, 600))
    assert found.at[("controls", 0, "specificity"), "value"] == pytest.approx(ndtr(-1.72), abs=0.01)
    specificity, sensitivity = (
        found.loc["controls", 40, m] for m in ("specificity", "sensitivity")
    )
    assert specificity["value"] == pytest.approx(37.25 / 41, abs=0.01)
    assert [specificity["low"], specificity["high"]] == pytest.approx([0.83, 0.97], abs=0.02)
    assert sensitivity["value"] == pytest.approx(ndtr(2 - 1.37), abs=0.03)
    assert (specificity["n"], sensitivity["n"]) == (560, 600)
    assert list(found.loc["half patients"].loc[80, "value"]) == pytest.approx([0.84] * 2, abs=0.02)
    assert found.loc["half patients"].loc[10, "value"].isna().all()


def test_nobody_who_set_the_threshold_is_tested_with_another_recording():
    once = site(20, 0).assign(speaker=range(20))
    found, thrice = rates(once), rates(pd.concat([once] * 3))
    # Ten controls clear all of themselves, and 10 in 11 of the others.
    assert found.at[("controls", 10, "specificity"), "low"] <= 0.75
    assert found.at[("controls", 10, "specificity"), "n"] == 10
    pd.testing.assert_frame_equal(found, thrice)
    assert found["value"].dropna().index.get_level_values("people").max() == 10


def test_the_report_quotes_what_was_measured_and_names_a_site_that_is_too_small():
    sites = {"north": site(60, 30), "ward": site(12, 30)}
    parts = {name: recovery_table(rows, 0.9) for name, rows in sites.items()}
    table = pd.concat(parts, names=["corpus"]).reset_index("corpus").reset_index(drop=True)
    after = rates(sites["north"]).at[("controls", 40, "specificity"), "value"]
    (sentence,) = recovery_sentences(table)
    assert sentence.startswith("At north, setting the threshold for 90% specificity on 40 local")
    assert f"on the others from 5% to {after:.0%} (" in sentence
    display = recovery_display(table)
    assert display.cells["With 40"][1].startswith(f"{100 * after:.0f} (")
    assert "Too few controls are at ward" in display.note
    assert [panel.get_title() for panel in draw_recovery(table).axes] == ["north"]
    assert recovery_sentences(table[table["corpus"] == "ward"]) == []

    public = coarse_recovery(SimpleNamespace(min_speakers=5), table).dropna(subset="low")
    counts = public[["low", "high"]].mul(public["n"], axis=0)[public["high"] < 1].to_numpy()
    assert counts == pytest.approx(5 * (counts / 5).round(), abs=0.3)
    own = table.loc[public.index]
    assert ((public["low"] <= own["low"] + 0.005) & (public["high"] >= own["high"] - 0.005)).all()


def test_each_site_that_was_left_out_is_adapted_on_its_own_people():
    north, south = site(25, 12), site(25, 12)
    rows = pd.concat([north.assign(left_out="north"), south.assign(left_out="south")])
    rows.loc[rows["left_out"] == "south", "score"] += 100
    found = dict([*hold_out_recovery(rows, 0.9).dropna(subset="value").groupby("left_out")])
    alone = recovery_table(north, 0.9)["value"].dropna()
    assert list(found["north"]["value"]) == list(found["south"]["value"]) == list(alone)
    with pytest.raises(Skipped, match="no site has enough controls"):
        hold_out_recovery(site(12, 30).assign(left_out="ward"), 0.9)
