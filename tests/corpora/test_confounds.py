import numpy as np
import pandas as pd
import pytest

from voxaudit.corpora.confounds import check_named, confound_values, named_column, other_values
from voxaudit.errors import InputError

RECORDINGS = pd.DataFrame(
    {
        "age": np.arange(10.0) + 50,
        "gender": ["female", "male"] * 5,
        "ill": ["0", "1"] * 5,
        "site": [*map(str, range(10))],
        "device": ["phone"] * 10,
        "recording_batch": ["A", "a", "B", "n/a", None] * 2,
        "lesion_site": ["left", "right"] * 5,
        "mmse": ["12", "13,5", "14", "15", "16", "17", "18", "n/a", "-", None],
        "grade": ["1", "2", "3", "-", None] * 2,
    }
)


def test_the_defaults_are_age_gender_and_any_place_that_varies():
    table = confound_values(RECORDINGS, None, "ill")
    assert list(table) == ["age", "gender", "site", "recording_batch"]
    assert table["site"].dtype == "category"
    assert (table["recording_batch"].nunique(), table["recording_batch"].count()) == (2, 6)
    assert "gender" not in confound_values(RECORDINGS, None, "gender")
    assert "age" not in confound_values(RECORDINGS.assign(age=np.nan), None, "ill")


@pytest.mark.parametrize("name", ["site id", "recording site", "hospital", "batchno"])
def test_a_numbered_site_is_found_and_is_a_category(name):
    table = confound_values(RECORDINGS.rename(columns={"site": name}), None, "ill")
    assert table[name].dtype == "category"


def test_a_named_column_is_a_number_unless_it_has_few_values():
    table = confound_values(RECORDINGS, ["MMSE", "grade", "age_group"], "ill", 54)
    assert list(table["mmse"].dropna()) == [12, 13.5, 14, 15, 16, 17, 18]
    assert list(table["grade"].cat.categories) == ["1", "2", "3"]
    assert list(table["age_group"].value_counts()) == [5, 5]


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("mmsee", {}, "no column `mmsee`; did you mean `mmse`"),
        ("ill", {}, "is the label itself"),
        ("age", {"age": np.nan}, "no recording has"),
        ("mmse", {"mmse": [*map(str, range(9)), "refused"]}, "also 'refused'"),
    ],
)
def test_a_column_that_cannot_be_used_is_named(name, change, message):
    with pytest.raises(InputError, match=f"^config: severity: .*{message}"):
        named_column(RECORDINGS.assign(**change), name, "ill", "config: severity")


def people(**columns):
    """Eighty, of whom the odd ones are ill."""
    number = np.arange(80)
    table = pd.DataFrame({"speaker": number, "ill": number % 2, "gender": None, **columns})
    return table.astype("str").assign(age=np.nan)


TWO_KINDS, NUMBERS = ["a", "a", "b", "b"] * 20, np.arange(80) // 2 + 1970


@pytest.mark.parametrize(
    ("name", "values"),
    [
        *((n, TWO_KINDS) for n in ("mic", "dataset", "native language", "clinical_site", "sex")),
        *((n, TWO_KINDS) for n in ("phone_model", "age_group", "agegroup", "interviewer id")),
        *((n, NUMBERS) for n in ("year", "recording_year", "years of education", "age (years)")),
        ("recording_date", [f"{year}-03-01" for year in NUMBERS]),
        ("date", [f"01/03/{year}" for year in NUMBERS]),
    ],
)
def test_the_usual_confounds_are_known_by_name_unless_named_as_symptoms(name, values):
    table = people(**{name: values})
    found = confound_values(table, None, "ill")
    assert list(found) == [name]
    assert (found[name].dtype == "category") == (values is TWO_KINDS)
    assert confound_values(table, None, "ill", symptoms=[name.upper()]).empty


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("study_id", np.arange(80)),
        ("education", np.where(np.arange(80) % 8 == 1, np.nan, NUMBERS)),
        *((name, NUMBERS) for name in ("age_at_onset", "year_of_diagnosis", "stage", "average")),
    ],
)
def test_an_id_a_sparse_column_and_a_symptom_are_no_default_confounds(name, values):
    assert confound_values(people(**{name: values}), None, "ill").empty


def test_every_other_column_is_tried_or_has_its_reason():
    ill = np.arange(80) % 2
    table = people(
        wave=TWO_KINDS,
        weight=[*NUMBERS[1:], "refused"],
        **dict.fromkeys(["phq9_total", "diagnosis", "jitterlocal", "mine_1", "prob_1"], NUMBERS),
        group=np.where(ill, TWO_KINDS, "control"),
        rating=NUMBERS + 100 * ill,
        dose=np.where(ill, NUMBERS, np.nan),
        notes=[f"note {n}" for n in range(80)],
    )
    found = other_values(table, pd.Series(ill), [], "ill", ["mine_*"])
    assert found.tried.count().to_dict() == {"wave": 80, "weight": 79}
    assert found.not_tried == {
        "phq9_total": "it is a clinical scale",
        "diagnosis": "it is a diagnosis",
        "jitterlocal": "it is a measure of the speech",
        "mine_1": "it is named as a symptom",
        **dict.fromkeys(["group", "rating"], "it restates the label"),
        "dose": "only one class has it",
        "notes": "it has too many different values",
    }


@pytest.mark.parametrize(
    ("study", "message"),
    [
        ({"symptoms": ["mmsee"]}, "symptoms: there is no column `mmsee`; did you mean `mmse`"),
        ({"symptoms": ["MMSE"], "confounds": ["mmse"]}, "is named as a confound too"),
    ],
)
def test_a_wrong_symptom_is_named(study, message):
    with pytest.raises(InputError, match=message):
        check_named(RECORDINGS, study, "ill")


def test_a_site_with_thousands_of_values_is_refused_by_name():
    table = pd.concat([RECORDINGS] * 500, ignore_index=True)
    with pytest.raises(InputError, match="`site` has 2465 different values"):
        confound_values(table.assign(site=(table.index % 2465).astype(str)), None, "ill")


def test_a_label_with_a_capital_is_not_listed_as_its_own_restatement():
    table = pd.DataFrame({"speaker": [*"abcdefghij"], "Ill": [0, 1] * 5})
    assert "Ill" not in other_values(table, table["Ill"], [], "Ill").not_tried
