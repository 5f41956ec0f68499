import numpy as np
import pandas as pd
import pytest

from voxaudit.audit.inputs import classifier_inputs
from voxaudit.corpora.feature_tables import (
    features_of,
    read_feature_table,
    read_for_training,
    row_problems,
    table_warnings,
)
from voxaudit.errors import InputError, Skipped

LISTED = pd.Series({"007": "/data/c.wav", "b": "/data/b.wav", "c": "/data/007.wav"})


def saved(tmp_path, text):
    (tmp_path / "t.csv").write_text(text, encoding="utf-8")
    return str(tmp_path / "t.csv")


def test_rows_join_by_recording_however_the_table_is_saved(tmp_path):
    text = "\ufeff;Recording;Speaker;F0;note\n0;c;3;1,5;x\n"
    text += "1;audio\\b.WAV;2;--undefined--;y\n2;007;1;-2;\n"
    found = features_of(read_feature_table(saved(tmp_path, text)), LISTED)
    expected = pd.DataFrame({"f0": [-2, np.nan, 1.5]}, LISTED.index).rename_axis("recording")
    pd.testing.assert_frame_equal(found, expected)


def test_a_files_name_stands_for_its_own_recording_and_not_for_an_id_like_it(tmp_path):
    table = read_feature_table(saved(tmp_path, "recording,x\n007.wav,1\nb.wav,2\nc.wav,3\n"))
    assert features_of(table, LISTED)["x"].to_dict() == {"007": 3, "b": 2, "c": 1}


def test_missing_and_repeated_rows_are_named(tmp_path):
    problems = row_problems("t", saved(tmp_path, "recording,x\nb,1\nb.wav,2\nc,3\n"), LISTED)
    assert [(p.recording, p.cause[:6]) for p in problems] == [("007", "no row"), ("b", "repeat")]
    assert problems[1].file.endswith("t.csv, rows 2, 3")


@pytest.mark.parametrize("cell", ["high", "inf", "1e999", '"1,320"'])
def test_a_word_or_a_doubtful_number_is_refused_with_its_row(tmp_path, cell):
    with pytest.raises(InputError, match=r"t\.csv, row 3, column 'x'"):
        read_feature_table(saved(tmp_path, f"recording,x\na,1.5\nb,{cell}\nc,3.5\n"))


def test_an_external_corpus_never_gets_the_main_ones_rows(tmp_path):
    same = LISTED[1:2]
    with pytest.raises(Skipped, match="needs a column `corpus`"):
        features_of(read_feature_table(saved(tmp_path, "recording,x\nb,1\n")), same, "B", LISTED)
    table = read_feature_table(saved(tmp_path, "corpus,recording,x\n,b,1\nB,b,2\n"))
    assert features_of(table, same, "B", LISTED)["x"].item() == 2
    assert features_of(table, same)["x"].item() == 1


def people(count=60):
    """Invented, and sorted by label. Each speaker has two recordings."""
    rng, speakers = np.random.default_rng(0), np.arange(count) // 2
    numbers = rng.permutation(900)[:count]

    def each(values):
        return np.asarray(values)[speakers]

    table = pd.DataFrame(
        {
            "recording": [f"voice{n:03}" for n in numbers],
            "speaker": each([f"{chr(97 + n % 26)}{chr(97 + n // 26)}" for n in range(count)]),
            "ill": 1 * (speakers >= count // 4),
            "age": each(rng.integers(20, 80, count)),
            "gender": each(rng.choice(["female", "male"], count)),
            "site": each(rng.choice(["north", "south", "east"], count)),
            "mmse score": each(rng.integers(10, 30, count)),
        }
    )
    return table.set_index("recording", drop=False).rename_axis(None)


PEOPLE = people()
FILES = "/data/" + PEOPLE["recording"] + ".flac"
ILL, ROWS = PEOPLE["ill"].to_numpy(), np.arange(60)
RANDOM = np.random.default_rng(1)
NOISE = pd.DataFrame(RANDOM.normal(size=(60, 2)).round(3), PEOPLE.index, ["f0", "jitter"])


def trained_on(tmp_path, text, keep=()):
    return read_for_training(saved(tmp_path, text), PEOPLE.astype("str"), FILES, "ill", keep)


def with_noise(columns):
    return NOISE.assign(**columns).rename_axis("recording").to_csv()


NO_FEATURES = {
    "Unnamed: 0.1": (RANDOM.normal(size=60), "a row number"),
    "...2": (RANDOM.normal(size=60), "a row number"),
    "X": (RANDOM.permutation(9000)[:60], "a row number"),
    "counter": (ROWS + 1, "a row number"),
    "filtered": (np.sort(RANDOM.permutation(9000)[:60]), "a row number"),
    "shuffled": (RANDOM.permutation(70)[:60], "a row number"),
    "restarted": (np.r_[ROWS[:20], ROWS[:40]], "a row number"),
    "scaled": ((ROWS / 59).round(6), "a row number"),
    "SubjectID": (["7"] * 59 + ["7b"], "an ID"),
    "digits": (PEOPLE["recording"].str[5:], "an ID"),
    "who": (RANDOM.permutation(9000)[ROWS // 2], "an ID"),
    "ILL": (RANDOM.normal(size=60), "the label"),
    "class": (RANDOM.integers(0, 2, 60), "the label"),
    "turned": (2 - ILL, "a copy of the label"),
    "outdated": (np.r_[1, ILL[1:]], "a copy of the label"),
    "gappy": (np.where(ROWS % 7, ILL / 2, np.nan), "a copy of the label"),
    "subtype": (ILL * RANDOM.integers(1, 4, 60), "a copy of the label"),
    "total": (ILL * 10 + RANDOM.integers(0, 10, 60), "a copy of the label"),
    "dose": (np.where(ILL, RANDOM.normal(size=60), np.nan), "filled in for one class only"),
    "MMSE.score": (RANDOM.normal(size=60), "a column of the manifest"),
    "Sex": (RANDOM.integers(0, 2, 60), "a fact about the person or the place"),
    "born": (2020 - PEOPLE["age"], "a copy of the manifest's `age`"),
    "logged": (np.log(PEOPLE["age"]).mask(ROWS % 9 == 0), "a copy of the manifest's `age`"),
    "woman": (1 * (PEOPLE["gender"] == "female"), "a copy of the manifest's `gender`"),
    "north": (1 * (PEOPLE["site"] == "north"), "a copy of the manifest's `site`"),
}
FEATURES = {
    "strong": 9 * ILL + RANDOM.normal(size=60),
    "pauses": RANDOM.poisson(4 + 3 * ILL),
    "samples": RANDOM.permutation(90_000)[:60],
    "sorted": np.sort(RANDOM.normal(size=60)),
    "speakers mean": RANDOM.normal(size=30)[ROWS // 2],
    "ages with voice": PEOPLE["age"] + RANDOM.normal(0, 5, 60),
    "creak": RANDOM.integers(0, 2, 60),
    "rare": 1 * (ROWS == 7),
    "constant": 0,
    "x": RANDOM.normal(size=60),
    "hammarberg_index": RANDOM.normal(size=60),
    "speaker_rate": RANDOM.normal(size=60),
}


def test_ids_row_numbers_labels_and_the_manifests_columns_are_left_out_and_named(tmp_path):
    table = trained_on(tmp_path, with_noise({n: values for n, (values, _) in NO_FEATURES.items()}))
    assert table.left_out == {name.lower(): why for name, (_, why) in NO_FEATURES.items()}
    pd.testing.assert_frame_equal(features_of(table, FILES), NOISE.rename_axis("recording"))
    (said,) = table_warnings("t", table, {"main": FILES}, PEOPLE["ill"])
    assert all(f"`{name.lower()}` is {why}" in said.cause for name, (_, why) in NO_FEATURES.items())


def test_honest_features_stay_and_one_that_is_too_good_is_warned_of(tmp_path):
    table = trained_on(tmp_path, with_noise(FEATURES))
    assert list(table.values) == [*NOISE, *FEATURES]
    causes = [p.cause for p in table_warnings("t", table, {"main": FILES}, PEOPLE["ill"])]
    assert [cause.split("`")[1] for cause in causes] == ["strong", "sorted"]


def test_a_column_can_be_kept_and_scoring_still_finds_every_one(tmp_path):
    text = with_noise({"Age": PEOPLE["age"], "counter": ROWS})
    assert list(trained_on(tmp_path, text, ["AGE"]).values) == [*NOISE, "age"]
    assert list(read_feature_table(saved(tmp_path, text)).values) == [*NOISE, "age", "counter"]
    with pytest.raises(InputError, match=r"no features, since `age` is a fact.*keep_columns"):
        trained_on(tmp_path, PEOPLE[["recording", "age"]].to_csv(index=False))


def rows(form):
    return "".join(form.format(*row) + "\n" for row in NOISE.itertuples())


ARFF = "@relation x\n\n@attribute name string\n@attribute f0 numeric\n"
ARFF += "@ATTRIBUTE 'jitter' numeric\n@attribute class numeric\n\n@data\n% a remark\n"
EXPORTS = {
    "python": "file,start,end,f0,jitter\n" + rows("/b/{}.wav,0 days,0 days 00:00:04.76,{},{}"),
    "command": "name;frameTime;f0;jitter\n" + rows("'{}';0.0;{};{}"),
    "joined": rows("name;frameTime;f0;jitter\n'{}';0.0;{};{}"),
    "arff": ARFF + rows("'{}',{},{},?"),
    "arff with paths": ARFF + rows(r"'C:\\it\'s, b\\{}.wav', {}, {}, 0"),
    "pandas": NOISE.to_csv(),
    "pandas twice": ",Unnamed: 0,f0,jitter\n" + rows("5,{},{},{}"),
    "titled": "Features,,\n\n" + NOISE.to_csv(),
    "R": '"";"f0";"jitter"\n' + rows('"{}";{};{}').replace(".", ","),
}


@pytest.mark.parametrize("form", EXPORTS)
def test_an_export_gives_the_plain_tables_features(tmp_path, form):
    found = features_of(trained_on(tmp_path, EXPORTS[form]), FILES)
    pd.testing.assert_frame_equal(found, NOISE.rename_axis("recording"))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (",f0\n1,0.5\n0,0.7\n", "holds row numbers"),
        ("name;f0\n'unknown';1\n'unknown';2\n", "-instname"),
        (ARFF + "'a',1,2,?\n'b',1", "row 11: it has 2 values for 4"),
        (ARFF + "{0 a, 1 2}", "sparse"),
        ("sample,f0\n,1\nb,2\n", "no header row has the column 'recording'"),
    ],
)
def test_an_export_that_cannot_be_matched_is_refused(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        read_feature_table(saved(tmp_path, text))


def test_files_of_one_name_are_told_apart_by_their_folders(tmp_path):
    files = pd.Series({"p": "/data/s1/a.wav", "q": "/data/s2/a.wav", "r": "/data/s2/b.wav"})
    table = read_feature_table(saved(tmp_path, "file,x\nD:\\s2\\a.wav,2\ns1/a.wav,1\nb,3\n"))
    assert features_of(table, files)["x"].to_dict() == {"p": 1, "q": 2, "r": 3}


def test_a_gap_gets_the_median_of_the_training_rows_alone():
    """Under five training speakers have `y`, so it counts for nothing."""
    x, y = [1, 3, 0, 4, 2, np.nan, 100, np.nan], [7, 8, *[np.nan] * 4, 5, np.nan]
    rows = pd.DataFrame({"recording": range(8), "speaker": range(8), "truth": [0, 1] * 4})
    training, unseen = classifier_inputs(pd.DataFrame({"x": x, "y": y}), rows[:6], rows[6:])
    assert training.features.tolist() == [[value, 0] for value in (1, 3, 0, 4, 2, 2)]
    assert unseen.tolist() == [[100, 0], [2, 0]]


def test_a_code_for_a_missing_value_is_no_measurement(tmp_path):
    rows = "recording,jitter,pauses\n007,0.5,0\nb,-999,1\nc,0.7,7\n"
    found = features_of(read_feature_table(saved(tmp_path, rows)), LISTED)
    assert found["jitter"].isna().tolist() == [False, True, False]
    assert found["pauses"].tolist() == [0, 1, 7]


def test_facts_and_ratings_that_the_manifest_lacks_are_no_features(tmp_path):
    rows = "recording,age_years,is_male,education,mmse_total,onset_time\nb,61,1,9,22,0.1\n"
    manifest = pd.DataFrame({"recording": "b", "speaker": "b", "ill": "1"}, ["b"])
    table = read_for_training(saved(tmp_path, rows), manifest, LISTED[["b"]], "ill", [])
    assert list(table.values) == ["onset_time"]
