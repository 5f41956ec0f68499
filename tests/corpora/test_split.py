import pandas as pd

from voxaudit.corpora.inspection import with_split
from voxaudit.corpora.model import Corpus


def recordings(speakers=100):
    """Two recordings a speaker. A fifth are positive, and half of each class are women."""
    return pd.DataFrame(
        {"recording": f"{n}-{visit}", "speaker": str(n), "ill": int(n % 5 == 0)}
        | {"gender": ["female", "male"][n % 2]}
        for n in range(speakers)
        for visit in (0, 1)
    )


def split(table):
    return with_split(Corpus(table, {}, []), "ill")


def test_the_drawn_split_is_stratified_and_keeps_speakers_apart():
    table = split(recordings()).recordings
    assert table.groupby("speaker")["split"].nunique().max() == 1
    counts = pd.crosstab([table["ill"], table["gender"]], table["split"])[["train", "dev", "test"]]
    assert (counts // 2).to_numpy().tolist() == [[24, 8, 8], [24, 8, 8], [6, 2, 2], [6, 2, 2]]


def test_the_order_of_the_rows_makes_no_difference():
    shuffled = split(recordings().sample(frac=1, random_state=0)).recordings
    assert shuffled.sort_index().equals(split(recordings()).recordings)


def test_two_speakers_of_a_class_reach_train_and_dev_even_without_gender():
    table = split(recordings(10).assign(gender=float("nan"))).recordings
    assert set(table.loc[table["ill"] == 1, "split"]) == {"train", "dev"}


def test_a_given_split_stands():
    given = recordings().assign(split=["train", "dev"] * 100)
    assert split(given).recordings.equals(given)


def test_a_missing_dev_set_comes_out_of_train_with_a_warning():
    corpus = split(recordings().assign(split=["train"] * 160 + ["test"] * 40))
    assert corpus.recordings["split"].value_counts().to_dict() == {
        "train": 120,
        "dev": 40,
        "test": 40,
    }
    assert (corpus.recordings["split"][160:] == "test").all()
    assert [problem.severity for problem in corpus.problems] == ["warning"]
