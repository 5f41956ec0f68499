"""A table of predictions is read as it was meant, and no file of the user's is lost."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from stats.synthetic import scored
from voxaudit import InputError, evaluate_predictions, read_predictions, read_table
from voxaudit.cli import main
from voxaudit.evaluation.output import writing_into

FRAME = scored(120).assign(score=lambda f: expit(f.score).round(4), age=40 + np.arange(120) % 40)
OUTCOMES = ["speaker", "truth", "predicted", "score"]
WORDS = {0: "HC", 1: "AD"}
CONFIDENCE = FRAME.score.where(FRAME.predicted == 1, 1 - FRAME.score).round(4)


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def read(frame, *by, **options):
    frame.to_csv("p.csv", index=False)
    return read_predictions("p.csv", by, **options).reset_index(drop=True)


def assert_outcomes(found, expected=FRAME):
    expected = expected[OUTCOMES].reset_index(drop=True)
    pd.testing.assert_frame_equal(found[OUTCOMES], expected, check_dtype=False)


def run(command, frame, *options):
    frame.to_csv("p.csv", index=False)
    tables = ["p.csv", "p.csv"] if command == "compare" else ["p.csv", "--by", "gender"]
    return main([command, *tables, "--out", "out", *options])


@pytest.mark.parametrize(("name", "top"), [("score", 1), ("confidence", 1), ("score", 100)])
def test_confidence_in_the_answer_becomes_the_patients_probability(name, top):
    found = read(FRAME.drop(columns="score").assign(**{name: top * CONFIDENCE}))
    assert_outcomes(found, FRAME.assign(score=top * FRAME.score))
    assert "confidence in its own answer" in found.attrs["notes"][-1]


def test_honest_scores_that_are_all_high_stay_as_they_are():
    high = FRAME.assign(score=(0.5 + FRAME.score / 2).round(5))
    assert_outcomes(read(high), high)
    fold = FRAME.index % 4
    by_fold = FRAME.assign(fold=fold, score=(0.5 + fold / 10 + FRAME.score / 20).round(7))
    assert_outcomes(read(by_fold), by_fold)


def test_a_confounded_model_is_not_excused_by_missing_codes():
    rng = np.random.default_rng(0)
    truth = np.tile([0, 1], 150)
    weight = rng.normal(58 + 12 * truth, 8).round()
    score = expit((weight - 64) / 8 + rng.normal(0, 0.3, 300))
    frame = pd.DataFrame({"truth": truth, "score": score, "predicted": 1 * (score > 0.5)})
    codes = np.resize(["-99", "999", "#NULL!"], 300)
    frame.assign(weight=np.where(frame.index < 100, codes, weight)).to_csv("p.csv", index=False)
    found = evaluate_predictions("p.csv", "out", adjust=["weight"])
    assert found.tables["adjusted"].iloc[-1][["verdict", "n_missing"]].tolist() == [
        *("not shown", 100)
    ]
    assert "100 in “weight” (#NULL!, -99, 999)" in " ".join(found.summary.split())
    assert list(read_predictions("p.csv")["weight"].dropna()) == list(weight[100:])


@pytest.mark.parametrize("name", ["participant_id", "Subject", "subject#", "PatientID", "ID"])
def test_the_speakers_other_names(name):
    twice = pd.concat([FRAME, FRAME])
    found = read(twice.rename(columns={"speaker": name}))
    assert_outcomes(found, twice)
    assert name.lower() not in found


def test_a_column_that_says_who_is_a_patient_is_no_speaker():
    assert "speaker" not in read(FRAME.drop(columns="speaker").assign(patient=FRAME.truth))


def visits(**second):
    return pd.concat(
        [FRAME.assign(**dict.fromkeys(second.keys() - set(FRAME), 2001)), FRAME.assign(**second)]
    )


@pytest.mark.parametrize(
    "second",
    [
        {"truth": 1 - FRAME.truth},
        {"truth": 1 - FRAME.truth, "age": FRAME.age + 6},
        {"truth": 1 - FRAME.truth, "site": "clinic"},
        {"age": FRAME.age + 15, "visit": 2},
        {"age": FRAME.age + 35, "year": 2036},
        {"gender": FRAME.gender.str[0].str.upper(), "age": -99},
    ],
)
def test_a_repeat_visit_is_one_person(second):
    assert read(visits(**second))["speaker"].nunique() == len(FRAME)


@pytest.mark.parametrize(
    ("second", "cause"),
    [
        ({"age": FRAME.age + 15}, "ages too far apart"),
        ({"age": FRAME.age + 15, "year": 2002}, "ages too far apart"),
        ({"gender": "female"}, "two genders"),
        ({"birth_year": 1950}, "two dates of birth"),
        ({"truth": 1 - FRAME.truth, "site": "clinic", "age": FRAME.age + 4}, "joining `site`"),
    ],
)
def test_two_people_under_one_id_are_refused(second, cause):
    with pytest.raises(InputError, match=f"p.csv: .*two people each.*{cause}"):
        read(visits(**second))


@pytest.mark.parametrize(
    ("frame", "positive"),
    [
        (FRAME.replace({"truth": WORDS, "predicted": WORDS}), "ad"),
        (FRAME.replace({"truth": WORDS}), ["AD"]),
        (FRAME.assign(truth=FRAME.truth + 1, predicted=FRAME.predicted + 1), 2),
        (FRAME.assign(truth=2 * FRAME.truth - 1, predicted=2 * FRAME.predicted - 1), 1),
        (FRAME.assign(truth=1 - FRAME.truth, predicted=1 - FRAME.predicted), 0),
        (FRAME[["speaker"]].assign(y_true=FRAME.truth.map(WORDS), y_prob=FRAME.score), "AD"),
        (FRAME[["speaker"]].assign(label=FRAME.truth, y_pred=FRAME.score), None),
    ],
)
def test_the_users_own_names_and_values(frame, positive):
    assert_outcomes(read(frame, positive=positive))


THREE = FRAME.assign(truth=FRAME.truth.map(WORDS).mask(FRAME.index < 10, "MCI"))


def test_a_third_diagnosis_is_asked_about_and_then_counted(capsys):
    for command in ("evaluate", "gaps", "compare"):
        assert run(command, THREE, "--positive", "AD") == 1
        assert "'MCI' (10). Say with `--negative`" in capsys.readouterr().err
    assert run("compare", THREE, "--positive", "AD", "--negative", "HC") == 0
    assert "left out: 'MCI' (10)" in capsys.readouterr().out
    assert_outcomes(read(THREE, positive="AD", negative="HC"), FRAME[10:])


def with_cell(column, text):
    return FRAME.assign(**{column: FRAME[column].astype(str).mask(FRAME.index == 3, text)})


@pytest.mark.parametrize(
    ("frame", "options", "message"),
    [
        (THREE, {}, "Say who is a patient with --positive"),
        (FRAME, {"negative": 0}, "--negative needs --positive"),
        (FRAME, {"female": "f"}, "give both `--female` and `--male`"),
        (with_cell("score", "-99"), {}, "row 5, column 'score': '-99' is a code"),
        (with_cell("score", "-1"), {}, "row 5, column 'score': '-1' is a code"),
        (with_cell("truth", "999"), {"positive": 1}, "row 5, column 'truth': the label is missing"),
        (with_cell("predicted", "unsure"), {"positive": 1}, "row 5, column 'predicted'"),
        (with_cell("speaker", "#REF!"), {}, "row 5, column 'speaker'"),
        (FRAME.assign(score=(FRAME.score - 0.5).abs()), {}, "does not follow from `score`"),
        (FRAME.assign(score=CONFIDENCE).drop(columns="predicted"), {}, "confidence in its own"),
        (FRAME.assign(score=9 * FRAME.score).drop(columns="predicted"), {}, "add the model's dec"),
        (FRAME.rename(columns={"speaker": "subject_id", "age": "pid"}), {}, "could be the speaker"),
    ],
)
def test_what_is_ambiguous_is_named(frame, options, message):
    with pytest.raises(InputError, match=f"p.csv.*{message}"):
        read(frame, **options)


def test_coded_and_mistyped_genders_make_two_groups():
    coded = FRAME.drop(columns="gender").assign(sex=FRAME.gender.map({"male": 1, "female": 2}))
    assert list(read(coded, "sex", female=2, male=1)["sex"]) == list(FRAME.gender)
    typed = with_cell("gender", f"{FRAME.gender[3]}.")
    assert list(read(typed, "gender")["gender"]) == list(FRAME.gender)


def test_a_redcap_export_of_predictions():
    start = {"record_id": FRAME.speaker, "redcap_repeat_instrument": ""}
    people = pd.DataFrame(start).join(FRAME[["truth", "age"]])
    forms = pd.DataFrame(start | {"redcap_repeat_instrument": "voice"})
    found = read(pd.concat([people, forms.join(FRAME[["predicted", "score"]])]))
    assert_outcomes(found)
    assert list(found["age"]) == list(FRAME.age)


def test_gaps_takes_one_models_test_rows(capsys):
    learnt = FRAME.assign(speaker="t" + FRAME.speaker, predicted=FRAME.truth, score=FRAME.truth)
    assert_outcomes(read(pd.concat([learnt.assign(is_train=True), FRAME.assign(is_train=False)])))
    rows = pd.concat([FRAME.assign(split="test."), learnt.assign(split="Train")])
    both = pd.concat([rows.assign(model="a"), rows.assign(model="b", truth=1 - rows.truth)])
    for by in ("site", "model"):
        assert run("gaps", both, "--by", by) == 1
        assert "choose one with --model: a, b" in capsys.readouterr().err
    assert run("gaps", both, "--model", "a") == 0
    auc = read_table("out/overall.tsv").set_index("metric").loc["auc"]
    assert (auc["n"], auc["value"]) == (120, pytest.approx(roc_auc_score(FRAME.truth, FRAME.score)))


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize(
    ("command", "name"), [("gaps", "groups.tsv"), ("compare", "comparison.tsv")]
)
@pytest.mark.usefixtures("unrendered")
def test_only_a_commands_own_unchanged_files_are_replaced(tmp_path, capsys, command, name):
    out, bare = tmp_path / "out", FRAME.drop(columns="score")
    out.mkdir()
    (out / "calibration.png").write_text("mine")
    (out / name).write_text("mine")
    assert run(command, bare) == 1
    assert f"{name}: a result would overwrite it" in capsys.readouterr().err
    assert contents(out) == {"calibration.png": b"mine", name: b"mine"}

    (out / name).unlink()
    assert [run(command, bare), run(command, bare[:100])] == [0, 0]
    assert read_table(out / name)["n"].max() <= 100
    (out / name).write_text((out / name).read_text() + "my remark\n")
    before = contents(out)
    assert run(command, bare) == 1
    assert (contents(out), before["calibration.png"]) == (before, b"mine")


def test_an_evaluation_whose_record_has_only_names_is_still_replaced(tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/report.html").write_text("earlier")
    (tmp_path / "out/.voxaudit.json").write_text(json.dumps(["report.html"]))
    with writing_into(tmp_path / "out", [], "evaluate") as folder:
        (folder / "report.html").write_text("later")
    assert (tmp_path / "out/report.html").read_text() == "later"


def test_linked_pages_replace_only_their_own_kind(tmp_path):
    def write(out, *names):
        with writing_into(out, [], "evaluate") as folder:
            (folder / "report").mkdir()
            for name in names:
                (folder / "report" / name).write_text("ours")

    write(out := tmp_path / "out", "a.html", "b.html")
    (out / "report/mine.html").write_text("mine")
    write(out, "a.html")
    assert contents(out / "report") == {"a.html": b"ours", "mine.html": b"mine"}
    with pytest.raises(InputError, match=r"mine\.html: a result would overwrite it"):
        write(out, "mine.html")

    (tmp_path / "report").write_text("mine")
    with pytest.raises(InputError, match="report: a result would overwrite it"):
        write(tmp_path, "a.html")


def test_decisions_of_0_and_1_stay_so_when_the_patients_code_is_2():
    third = FRAME[:9].assign(truth=1, speaker=[f"x{n}" for n in range(9)])
    frame = pd.concat([FRAME.assign(truth=2 * FRAME.truth), third])
    assert_outcomes(read(frame, positive=2, negative=0))
    with pytest.raises(InputError, match="`predicted` holds only 0 and 1"):
        read(frame, positive=2, negative=[0, 1])


@pytest.mark.parametrize(("name", "shares"), [("score", CONFIDENCE), ("probability", FRAME.score)])
def test_a_score_may_be_formatted_in_percent(name, shares):
    frame = FRAME.drop(columns="score").assign(**{name: shares.map("{:.2%}".format)})
    assert_outcomes(read(frame))


def test_a_confidence_that_gives_no_probability_of_the_condition_is_refused():
    with pytest.raises(InputError, match="confidence in its own answer"):
        read(FRAME.assign(predicted=0, score=1 - FRAME.score / 2))
    three = FRAME.assign(truth=FRAME.truth.map(WORDS), predicted=FRAME.predicted.map(WORDS))
    three.loc[three.index[:9], ["truth", "predicted"]] = "MCI"
    with pytest.raises(InputError, match="confidence in its own answer"):
        read(
            three.assign(score=CONFIDENCE - 0.2 + 0.2 * FRAME.predicted),
            positive="AD",
            negative="HC",
        )


@pytest.mark.parametrize("name", ["method", "system", "backbone"])
def test_a_column_under_which_everyone_comes_again_names_the_models(name):
    both = pd.concat([FRAME.assign(**{name: "a"}), FRAME.assign(**{name: "b"}, predicted=1)])
    with pytest.raises(InputError, match="several models"):
        read(both)
    assert_outcomes(read(both, model="a"))
    assert_outcomes(read(FRAME.assign(**{name: ["phone", "booth"] * 60})))


def test_patients_and_controls_who_are_each_numbered_from_1_are_not_merged():
    frame = FRAME[OUTCOMES].assign(speaker=FRAME.groupby("truth").cumcount())
    with pytest.raises(InputError, match="two people each"):
        read(frame)
    for evidence in ({"visit": frame.truth}, {"age": 40 + frame.speaker % 30}):
        assert len(read(frame.assign(**evidence))) == len(frame)


def test_a_slip_under_sex_is_no_third_gender():
    with pytest.raises(InputError, match="femal"):
        read(FRAME[OUTCOMES].assign(sex=["femal", "male", *["female", "male"] * 59]), "sex")


def test_site_7_is_a_site_and_rounding_over_1_is_a_probability():
    frame = FRAME.drop(columns="predicted").assign(site=[1, 2, 7] * 40)
    found = read(frame.assign(score=[1.0000001, *frame.score[1:]]), "site")
    assert found["site"].value_counts().tolist() == [40, 40, 40]
    assert found["predicted"][0] == 1


@pytest.mark.parametrize(
    ("listing", "keys", "kept", "dropped"),
    [
        ("overall", ["feature", "layer", "classifier"], "mfcc/all/svm", "mfcc/all/rf"),
        ("scores", ["model", "setting"], "ecapa/5", "ecapa/0.2"),
    ],
)
def test_a_folders_model_that_its_last_run_left_out_is_not_offered(
    tmp_path, listing, keys, kept, dropped
):
    """Its predictions are still there, with the labels as they once were."""
    rows = pd.DataFrame({"recording": [*"abcd"], "speaker": [*"abcd"], "truth": [0, 0, 1, 1]})
    rows = rows.assign(score=[0.1, 0.2, 0.8, 0.9], predicted=[0, 0, 1, 1], set="test")
    both = [rows.assign(**dict(zip(keys, n.split("/"), strict=True))) for n in (kept, dropped)]
    files = {"recordings": rows[["recording", "speaker"]], f"tables/{listing}": both[0][keys]}
    if listing == "overall":
        files["cross_validation"] = pd.concat(both)
    else:
        (tmp_path / "runs").mkdir()
        files |= {f"predictions/{name}/selected": rows for name in (kept, dropped)}
    for name, table in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        table.to_csv(tmp_path / f"{name}.tsv", sep="\t", index=False)
    with pytest.raises(InputError, match=f"has no model '{dropped}'; choose one .*: {kept}.$"):
        evaluate_predictions(tmp_path, tmp_path / "out", model=dropped)
