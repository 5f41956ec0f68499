import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm, special_ortho_group
from sklearn.metrics import roc_curve

from voxaudit.audit.leakage import feature_leakage
from voxaudit.nusd.ensemble import leakage_table
from voxaudit.nusd.results import privacy
from voxaudit.privacy.attacks import attack_table
from voxaudit.privacy.enrolment import split_pieces
from voxaudit.privacy.identification import linear_probe, nonlinear_probe, paper_probe
from voxaudit.privacy.outcome import Outcome, interval, paired_change
from voxaudit.privacy.verification import speaker_errors


def voices(speakers=24, each=10, identity=1.0, gender=0.0, dimensions=16, seed=0):
    """Synthetic embeddings with a chosen amount of speaker and gender signal in unit noise."""
    rng = np.random.default_rng(seed)
    who = np.repeat(np.arange(speakers), each)
    embeddings = rng.normal(size=(len(who), dimensions))
    embeddings += identity * rng.normal(size=(speakers, dimensions))[who]
    embeddings[:, 0] += gender * (who % 2)
    pieces = pd.DataFrame(
        {
            "speaker": who.astype(str),
            "recording": who.astype(str),
            "order": np.tile(np.arange(each), speakers),
            "gender": np.where(who % 2, "male", "female"),
        }
    )
    return embeddings, pieces


def test_every_attack_finds_a_planted_leak():
    table = attack_table(*voices(gender=6)).set_index("attack")
    assert (table["verdict"] == "leaks").all()
    assert table["chance"].tolist() == [1 / 12, 1 / 12, 0.5, 0.5]
    assert ((table["low"] <= table["value"]) & (table["value"] <= table["high"])).all()
    assert table["shared_recording"].tolist() == [24, 24, 24, 0]


def test_noise_leaks_nothing():
    table = attack_table(*voices(identity=0))
    assert (table["verdict"] == "not shown").all()


@pytest.mark.parametrize("known", [1, 0.5, 0], ids=["known", "half known", "unknown"])
def test_gender_alone_never_passes_for_identity(known):
    tables = []
    for seed in range(8):
        embeddings, pieces = voices(speakers=40, identity=0, gender=8, dimensions=2, seed=seed)
        pieces["gender"] = pieces["gender"].where(pieces.index < known * len(pieces))
        tables.append(leakage_table({"baseline": embeddings[None]}, pieces))
    leaks = pd.concat(tables).query("verdict == 'leaks'")["attack"].tolist()
    assert leaks == ["gender"] * 8 * bool(known)


def test_with_gender_alone_the_attackers_score_what_the_table_says_it_gives():
    embeddings, pieces = voices(speakers=40, each=40, identity=0, gender=30, dimensions=8)
    for genders in (pieces["gender"], None):
        table = attack_table(embeddings, pieces.assign(gender=genders))[:3]
        np.testing.assert_allclose(table["value"], table["gender_alone"], rtol=0.3)
    assert table["gender_alone"].tolist() == pytest.approx([2 / 40, 2 / 40, 9 / 28])


def test_a_real_leak_shows_without_genders_and_beside_a_rare_one():
    embeddings, pieces = voices()
    rare = pieces["gender"].mask(pieces["speaker"] == "0", "other").mask(pieces.index >= 220, "x")
    for genders, speakers in ((None, 24), (rare, 23)):
        table = attack_table(embeddings, pieces.assign(gender=genders))[:3]
        assert set(zip(table["verdict"], table["speakers"], strict=True)) == {("leaks", speakers)}


def carrying(values, identity=0.0, seed=0):
    """Embeddings that tell each piece's value, for 60 speakers with 10 pieces each."""
    embeddings, pieces = voices(speakers=60, identity=identity, dimensions=8, seed=seed)
    codes = pd.factorize(values)[0]
    return embeddings + 5 * np.random.default_rng(seed).normal(size=(600, 8))[codes], pieces


WHO = np.arange(600) // 10
CARRIED = {"truth": WHO // 2 % 2, "site": WHO // 2 % 3, "site_device": WHO // 5}


@pytest.mark.parametrize("known", [600, 300], ids=["known", "half known"])
@pytest.mark.parametrize("name", CARRIED)
def test_a_label_or_a_site_alone_never_passes_for_identity(name, known):
    embeddings, pieces = carrying(CARRIED[name])
    pieces[name] = pd.Series(CARRIED[name][:known])
    table = leakage_table({"baseline": embeddings[None]}, pieces)
    assert (table["verdict"] == "not shown").all()


@pytest.mark.parametrize("name", CARRIED)
def test_a_real_leak_shows_within_a_label_or_a_site(name):
    embeddings, pieces = carrying(CARRIED[name], identity=1)
    table = attack_table(embeddings, pieces.assign(**{name: CARRIED[name]}))[:3]
    assert set(zip(table["verdict"], table["speakers"], strict=True)) == {("leaks", 60)}
    assert table["chance"][0] == {"truth": 4, "site": 6, "site_device": 24}[name] / 60


@pytest.mark.parametrize(("identity", "verdict"), [(0, "not shown"), (2, "leaks")])
def test_speakers_whose_label_changes_are_attacked_on_one_label(identity, verdict):
    visit = np.arange(600) % 10 * 4 // 10
    truth = 1 * (visit >= WHO // 2 % 5)
    embeddings, pieces = carrying(truth, identity)
    pieces = pieces.assign(truth=truth, recording=4 * WHO + visit)
    table = attack_table(embeddings, pieces)[:3]
    assert (
        table[["verdict", "speakers", "shared_recording"]].to_numpy().tolist()
        == [[verdict, 60, 0]] * 3
    )
    split = split_pieces(pieces, 2)
    assert pd.Series(truth[split.test]).groupby(split.test_speaker).nunique().max() == 1


@pytest.mark.parametrize("name", ["truth", "site"])
def test_a_trait_that_goes_with_gender_does_not_pass_for_it(name):
    trait = (WHO % 2) ^ (WHO < 12)
    embeddings, pieces = carrying(trait)
    assert attack_table(embeddings, pieces)["verdict"].iloc[-1] == "leaks"
    pieces[name] = trait
    row = attack_table(embeddings, pieces).iloc[-1]
    assert (row["verdict"], row["value"]) == ("not shown", pytest.approx(0.5, abs=0.1))
    embeddings[:, 0] += 6 * (WHO % 2)
    assert attack_table(embeddings, pieces)["verdict"].iloc[-1] == "leaks"


def test_gender_is_attacked_where_it_is_the_label():
    embeddings, pieces = carrying(WHO % 2)
    assert attack_table(embeddings, pieces.assign(truth=WHO % 2))["value"].iloc[-1] == 1


def test_a_speaker_with_nobody_alike_is_left_to_the_papers_probe():
    embeddings, pieces = voices()
    pieces["site"] = np.where(pieces["speaker"] == "0", "far", "near")
    table = leakage_table({"baseline": embeddings[None]}, pieces)
    assert table["speakers"].tolist() == [24, 24, 23, 23, 23, 23]
    assert table["gender_alone"][:3].tolist() == [3 / 24, 3 / 24, 2 / 23]


def test_a_sample_of_many_small_sites_keeps_speakers_in_pairs():
    _, pieces = voices(speakers=2000, each=2)
    split = split_pieces(pieces.assign(site=np.arange(4000) // 8), 4, 300)
    assert (split.speakers, len(split.groups())) == (300, 150)


def corpus(**columns):
    names = pd.Index(np.arange(60).astype(str))
    genders = np.where(np.arange(60) % 2, "male", "female")
    return pd.DataFrame({"speaker": names, "gender": genders, **columns}, names)


def test_both_studies_take_the_label_and_the_site_from_the_recordings(tmp_path):
    ill, site = CARRIED["truth"], CARRIED["site"]
    embeddings, pieces = carrying(2 * site + ill)
    spellings = np.array([["North", "north"], ["East", "east"], ["West", "west"]])
    listed = corpus(ill=ill[::10].astype(str), clinic=spellings[site[::10], np.arange(60) // 30])
    index = pieces["order"].astype(str) + ":" + pieces["recording"]
    audit = feature_leakage(pd.DataFrame(embeddings, index), listed, "ill")
    index = pd.MultiIndex.from_frame(pieces.drop(columns="gender"))
    pd.DataFrame(embeddings, index).rename(columns=str).to_parquet(tmp_path / "run")
    files = pd.DataFrame([{"model": "ecapa", "setting": "baseline", "path": tmp_path / "run"}])
    for table in (audit, privacy(files, listed, ["baseline"], "ill")):
        assert (table["verdict"] == "not shown").all()
        assert table.set_index("attack").at["linear_probe", "chance"] == 12 / 60


def test_a_device_of_ones_own_gives_its_owner_away():
    embeddings, pieces = carrying(WHO)
    features = pd.DataFrame(embeddings, pieces["order"].astype(str) + ":" + pieces["recording"])
    table = feature_leakage(features, corpus(device=np.arange(60).astype(str)))
    assert (table["verdict"][:3] == "leaks").all()


def test_the_papers_probe_takes_a_narrowed_embedding():
    embeddings, pieces = voices(identity=2)
    narrowed = paper_probe(embeddings[:, :12], pieces, fitted_on=embeddings)
    zeroed = paper_probe(embeddings * (np.arange(16) < 12), pieces, fitted_on=embeddings)
    np.testing.assert_array_equal(narrowed.scores, zeroed.scores)


def test_identity_alone_does_not_give_gender_away():
    table = attack_table(*voices(identity=3, dimensions=64)).set_index("attack")
    assert table.loc["linear_probe", "value"] == 1
    assert table.loc["gender", "verdict"] == "not shown"


def test_a_collapsed_embedding_scores_exactly_chance():
    embeddings, pieces = voices()
    table = attack_table(np.ones_like(embeddings), pieces)
    np.testing.assert_allclose(table["value"], table["chance"])


def test_a_rotation_fools_the_papers_probe_and_no_refitted_one():
    embeddings, pieces = voices(identity=2)
    rotated = embeddings @ special_ortho_group.rvs(16, random_state=0)
    assert paper_probe(embeddings, pieces, fitted_on=embeddings).scores.mean() > 0.95
    assert paper_probe(rotated, pieces, fitted_on=embeddings).scores.mean() < 0.2
    for probe in (paper_probe, linear_probe, nonlinear_probe):
        assert probe(rotated, pieces).scores.mean() > 0.95


def test_shrinking_the_identifying_dimensions_hides_nobody():
    embeddings, pieces = voices(identity=2)
    noise = np.random.default_rng(1).normal(size=(len(pieces), 4))
    hidden = np.hstack([1e-4 * embeddings, noise])
    assert paper_probe(hidden, pieces).scores.mean() < 0.2
    assert linear_probe(hidden, pieces).scores.mean() > 0.95


def test_the_nonlinear_probe_reads_what_no_line_separates():
    embeddings, pieces = voices(speakers=6, each=40, identity=8, dimensions=6)
    mirrored = embeddings * np.where(pieces["order"] % 2, 1, -1)[:, None]
    assert linear_probe(mirrored, pieces).scores.mean() < 0.4
    assert nonlinear_probe(mirrored, pieces).scores.mean() > 0.9


def test_enrolment_and_test_share_a_recording_only_where_they_must():
    pieces = pd.DataFrame(
        [
            *[("007", "a", 1), ("7", "c", 2), ("007", "b", 0), ("7", "c", 0)],
            *[("007", "a", 0), ("7", "c", 1), ("NA", "d", 0), ("007", "a", 2)],
        ],
        columns=["speaker", "recording", "order"],
    )
    split = split_pieces(pieces, 2)
    assert (split.enrol.tolist(), split.test.tolist()) == ([4, 0, 7, 3, 5], [2, 1])
    assert (split.speakers, split.shared_recording) == (2, 1)


def test_a_large_cohort_is_sampled_and_chance_follows():
    outcome = linear_probe(*voices(speakers=320, each=2, identity=9))
    assert (len(outcome.scores), outcome.chance, outcome.scores.mean()) == (300, 2 / 300, 1)


def test_attacks_without_enough_audio_are_skipped_with_the_reason():
    table = attack_table(*voices(each=1, gender=6, dimensions=2)).set_index("attack")
    assert table["verdict"].tolist() == ["skipped", "skipped", "skipped", "leaks"]
    assert "two or more pieces" in table.loc["verification", "skipped"]
    assert table["value"].isna().tolist() == [True, True, True, False]

    embeddings, pieces = voices()
    table = attack_table(embeddings, pieces.assign(gender=None)).set_index("attack")
    assert "there are 0 and 0" in table.loc["gender", "skipped"]
    assert (attack_table(embeddings[:0], pieces[:0])["verdict"] == "skipped").all()


def test_several_models_give_their_mean():
    (first, pieces), (second, _) = voices(seed=1), voices(identity=0.3, seed=2)
    each = [attack_table(embeddings, pieces)["value"] for embeddings in (first, second)]
    both = attack_table(np.stack([first, second]), pieces)["value"]
    np.testing.assert_allclose(both, np.mean(each, axis=0))


def test_equal_error_rate_matches_the_roc_curve_and_theory():
    truth = np.repeat(np.arange(30), 40)
    target = truth[:, None] == np.arange(30)
    similarity = np.random.default_rng(0).normal(size=target.shape) + 2 * target
    false, true, _ = roc_curve(target.ravel(), similarity.ravel(), drop_intermediate=False)
    rate = speaker_errors(similarity, truth).mean()
    assert rate == pytest.approx(np.interp(1, false + true, false), abs=1e-9)
    assert rate == pytest.approx(norm.cdf(-1), abs=0.015)


def test_intervals_cover_when_speakers_differ():
    rng = np.random.default_rng(0)
    scores = rng.binomial(10, rng.beta(1, 3, size=(400, 35))) / 10
    bounds = np.array([interval(Outcome(row, 0, 350)) for row in scores])
    assert ((bounds[:, 0] <= 0.25) & (bounds[:, 1] >= 0.25)).mean() > 0.93


def test_a_perfect_score_is_as_certain_as_its_speakers_allow():
    assert interval(Outcome(np.ones(10), 0.1, 1000)) == pytest.approx((0.025**0.1, 1))


def test_paired_change():
    reference = Outcome(np.array([0.2, 0.9, 0.5, 0.7]), 0, 40)
    lower = Outcome(reference.scores - [0.1, 0.12, 0.08, 0.1], 0, 40)
    assert paired_change(lower, reference) == pytest.approx((-0.1, -0.126, -0.074), abs=1e-3)
