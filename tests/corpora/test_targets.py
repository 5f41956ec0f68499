import pytest

from corpus_fixtures import tone, write_audio
from voxaudit.corpora.formats import check_corpus, is_scored, label_of
from voxaudit.corpora.inspection import read_corpus
from voxaudit.corpora.problems import exclusions
from voxaudit.corpora.recordings import labels, read_recordings, scores
from voxaudit.errors import InputError
from voxaudit.tables import write_table


def read(folder, header, rows, **keys):
    lines = [f"path;{header}"]
    for number, row in enumerate(rows):
        write_audio(folder / f"r{number}.wav", tone(1, 200 + 10 * number))
        lines.append(f"r{number}.wav;{row}")
    (folder / "m.csv").write_text("\n".join(lines))
    settings = {"format": "manifest", "path": str(folder / "m.csv"), **keys}
    check_corpus("audit", settings)
    corpus = read_corpus({"corpus": settings})[0]
    write_table(corpus.recordings, folder / "recordings.tsv")
    return corpus, settings


def test_a_target_is_stored_as_numbers_and_may_change_within_a_person(tmp_path):
    rows = ["a;12,5", "a;14", "b;0", "c;", "d;-99", "e;high"]
    corpus, settings = read(tmp_path, "speaker;UPDRS", rows, target="Updrs")
    assert is_scored(settings)
    stored = scores(read_recordings(tmp_path / "recordings.tsv"), label_of(settings))
    assert stored.to_dict() == {"r0": 12.5, "r1": 14, "r2": 0}
    assert dict(exclusions(corpus.problems).values) == {
        "r3": "bad updrs: the score is missing",
        "r4": "bad updrs: the score is missing ('-99')",
        "r5": "bad updrs: 'high' is not a number",
    }


def test_a_row_without_the_diagnosis_beside_a_target_stays_in(tmp_path):
    rows = ["1;PD", "2;HC", "3;", "4;other"]
    keys = {"target": "score", "label": "Group", "positive": "PD", "negative": "HC"}
    read(tmp_path, "score;group", rows, **keys)
    stored = read_recordings(tmp_path / "recordings.tsv")
    assert list(scores(stored, "score")) == [1, 2, 3, 4]
    assert labels(stored, "Group").to_dict() == {"r0": 1, "r1": 0}


@pytest.mark.parametrize(
    ("header", "keys"),
    [("Age", {"target": "Age"}), ("years", {"target": "years", "columns": {"age": "years"}})],
)
def test_age_can_be_the_target_and_leaves_no_copy(tmp_path, header, keys):
    corpus, settings = read(tmp_path, header, ["40", "51", "62", "-1"], **keys)
    assert list(corpus.recordings) == ["recording", "speaker", "seconds", "gender", "age"]
    assert list(scores(corpus.recordings, label_of(settings))) == [40, 51, 62]


def test_a_target_with_two_values_is_sent_to_label(tmp_path):
    corpus, _ = read(tmp_path, "ill", ["0", "1", "1"], target="ill")
    assert corpus.recordings.empty
    assert "use `label`" in corpus.problems[0].cause


@pytest.mark.parametrize(
    ("study", "keys", "message"),
    [
        ("audit", {}, "needs `label`, or `target`"),
        ("nusd", {"target": "a"}, "only the audit"),
        ("audit", {"target": "a", "label": "A"}, "name one column"),
        ("audit", {"target": "a", "positive": 1}, "needs `label` beside it"),
    ],
)
def test_outcome_keys_that_do_not_fit_are_refused(study, keys, message):
    with pytest.raises(InputError, match=message):
        check_corpus(study, {"format": "manifest", "path": "m.csv", **keys})
