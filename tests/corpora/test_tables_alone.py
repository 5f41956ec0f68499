"""A corpus of feature tables with no audio. All the data are synthetic."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

from voxaudit.audit.row_leakage import row_leakage
from voxaudit.audit.sources import read_tables, table_features
from voxaudit.corpora.formats import label_of
from voxaudit.corpora.inspection import corpus_record, read_corpus
from voxaudit.corpora.overlap import overlap
from voxaudit.corpora.problems import exclusions
from voxaudit.corpora.recordings import read_recordings
from voxaudit.corpora.table_rows import read_to_score
from voxaudit.errors import InputError, Skipped
from voxaudit.publish.settings import public_config
from voxaudit.tables import write_table
from voxaudit.workflow.config import load_schema, resolve_config, section
from voxaudit.workflow.folder import note_owner, require_same_corpus
from voxaudit.workflow.new_project import init
from workflows import ROOT

SCHEMA = load_schema(ROOT / "workflow" / "schemas")
VOICE = ["f0", "jitter", "hnr", "pause time"]


@pytest.fixture(autouse=True)
def _here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def study(people=16, visits=6, seed=0, prefix="p"):
    rng = np.random.default_rng(seed)
    who, visit = np.repeat(np.arange(people), visits), np.tile(np.arange(visits), people)
    table = pd.DataFrame(
        {
            "subject#": [f"{prefix}{n}" for n in who],
            "age": rng.integers(50, 80, people)[who],
            "sex": np.array(["F", "M"])[who // 2 % 2],
            "ill": who % 2,
            "test_time": visit * 7 + rng.random(len(who)).round(2),
            "total": (rng.normal(30, 9, people)[who] + rng.normal(size=len(who))).round(1),
        }
    )
    return table.join(pd.DataFrame(rng.normal(size=(len(who), 4)).round(6), columns=VOICE))


def resolved(corpus, **keys):
    audit = {"corpus": {"format": "manifest", "path": "t.csv", **corpus}}
    return resolve_config({"audit": audit | {"feature_tables": {"voice": "t.csv"}} | keys}, SCHEMA)


def read(config, place="audit"):
    settings = section(config, place)
    corpus, digests = read_corpus(settings)
    return corpus, corpus_record(corpus, digests, settings["corpus"])


def features(config):
    corpus, record = read(config)
    write_table(corpus.recordings, "recordings.tsv")
    audit, listed = config["audit"], read_recordings("recordings.tsv")
    given = audit["feature_tables"], audit["keep_columns"]
    tables = read_tables(*given, record, listed, label_of(audit["corpus"]))
    return table_features(tables, "voice", record), listed, tables


def test_one_table_gives_each_row_its_own_features_and_person():
    table = study().sample(frac=1, random_state=0)
    table.to_csv("t.csv", index=False)
    config = resolved({"label": "ill", "where": {"sex": "F"}})
    assert config["audit"]["features"] == ["voice"]
    values, listed, _ = features(config)
    women = table[table["sex"] == "F"]
    assert values[VOICE].to_numpy().tolist() == women[VOICE].to_numpy().tolist()
    assert list(listed.loc[values.index, "speaker"]) == list(women["subject#"])
    assert not set(VOICE) & set(listed)  # or the verdict would try them as confounds


@pytest.mark.parametrize("outcome", [{"label": "ill"}, {"target": "age"}, {"target": "total"}])
def test_nothing_but_the_voice_becomes_a_feature(outcome):
    table, rng = study(), np.random.default_rng(1)
    who, noise = np.arange(96) // 6, rng.normal(size=96).round(3)
    table.rename(columns={"total": "total" if "total" in outcome.values() else "rating"}).assign(
        motorUPDRS=noise,
        days_since_baseline=noise,
        duration=noise + 9,
        a=rng.normal(size=16)[who],  # a fact about the person
        b=np.arange(96) % 6 * rng.random(16)[who] + rng.normal(size=16)[who],  # interpolated
        c=rng.integers(0, 4, 96),  # an item of a scale
        d=np.arange(96) + 1,
        e=rng.permutation(10_000)[who],
    ).to_csv("t.csv")
    assert list(features(resolved(outcome))[0]) == VOICE


def test_a_score_of_each_visit_is_no_feature_but_can_be_kept():
    table = study().assign(visit=np.arange(96) % 6 // 2).drop(columns=["total", "test_time"])
    table.assign(a=np.random.default_rng(1).normal(size=48).repeat(2)).to_csv("t.csv", index=False)
    assert list(features(resolved({"label": "ill"}))[0]) == VOICE
    assert list(features(resolved({"label": "ill"}, keep_columns=["a"]))[0]) == [*VOICE, "a"]


@pytest.mark.parametrize("people_first", [True, False])
def test_two_files_give_what_one_does(people_first):
    table = study().drop(columns=["total", "test_time"])
    table.to_csv("t.csv", index=False)
    values, listed, _ = features(resolved({"label": "ill"}))
    table[["subject#", *VOICE]].to_csv("t.csv", index=False)
    people = table.drop(columns=VOICE).drop_duplicates().rename(columns={"subject#": "ID"})
    people[::-1].to_csv("people.csv", index=False)
    keys = {"path": "people.csv"} if people_first else {"join": ["people.csv"]}
    again, listed_again, _ = features(resolved({"label": "ill", **keys}))
    pd.testing.assert_frame_equal(again, values)
    pd.testing.assert_frame_equal(listed_again, listed)


def test_ids_that_repeat_under_an_unknown_header_stop_the_run():
    study().rename(columns={"subject#": "sid"}).to_csv("t.csv", index=False)
    assert "columns: {speaker: sid}" in read(resolved({"label": "ill"}))[0].problems[0].cause


def test_an_empty_row_and_another_persons_copy_are_left_out():
    table = study()
    table.loc[0, VOICE], table.loc[95, VOICE] = np.nan, table.loc[1, VOICE]
    table.to_csv("t.csv", index=False)
    reasons = exclusions(read(resolved({"label": "ill"}))[0].problems)
    assert {name: why.partition(":")[0] for name, why in reasons.to_numpy()} == {
        "p0_1": "no features",
        "p15_6": "another speaker's features",
    }


def test_an_external_table_gives_the_main_ones_columns_less_the_people_it_shares():
    ours, theirs = study(), study(seed=1, prefix="q")
    theirs.loc[0, VOICE] = ours.loc[0, VOICE]
    ours.drop(columns="total").to_csv("t.csv", index=False)
    theirs.drop(columns="total").iloc[:, ::-1].to_csv("b.csv", index=False)
    external = {"b": {"format": "manifest", "path": "b.csv", "label": "ill"}}
    config = resolved({"label": "ill"}, external=external)
    tables, main = features(config)[2], read(config)[1]
    other = read(config, "audit/external/b")[1]
    shared = overlap(main, other).left_out
    assert set(shared["speaker"]) == {"q0"}
    values = table_features(tables, "voice", other, "b", main, shared)
    assert values.to_numpy().tolist() == theirs[VOICE][6:].to_numpy().tolist()
    theirs.drop(columns="hnr").to_csv("b.csv", index=False)
    with pytest.raises(Skipped, match="no numbers under hnr"):
        table_features(tables, "voice", read(config, "audit/external/b")[1], "b", main, shared)


@pytest.mark.parametrize(
    "keys",
    [{"features": ["mfcc"]}, {"perturbations": ["noise"]}, {"models": {"m": "m.py:f"}}],
    ids=str,
)
def test_what_needs_audio_is_refused(keys):
    study().to_csv("t.csv", index=False)
    with pytest.raises(
        InputError, match=rf"audit.{next(iter(keys))}: .*needs audio.*no `path` column"
    ):
        resolved({"label": "ill"}, **keys)


def test_a_column_of_paths_means_audio_unless_the_config_says_otherwise():
    study().assign(path=[f"gone/{n}.wav" for n in range(96)]).to_csv("t.csv", index=False)
    assert read(resolved({"label": "ill"}))[0].recordings.empty
    assert len(features(resolved({"label": "ill", "audio": False}))[0]) == 96


def test_the_archives_config_names_no_table():
    study().to_csv("t.csv", index=False)
    join = ["mine/a.csv", {"path": "mine/b.csv", "keys": {"path": "file"}}]
    external = {"b": {"format": "manifest", "path": "t.csv", "label": "ill"}}
    public = public_config(resolved({"label": "ill", "join": join}, external=external), {})[0]
    assert ".csv" not in str(public)
    assert public["audit"]["corpus"]["join"][1]["keys"] == {"path": "file"}


def test_rows_with_no_names_can_be_scored():
    table = study().assign(age=["old", *range(95)])
    table.to_csv("t.csv")
    found = read_to_score("t.csv", VOICE)
    assert found.values.to_numpy().tolist() == table[VOICE].to_numpy().tolist()
    assert found.recording.iloc[0] == "row 2"


@pytest.mark.parametrize("numbered", [False, True])
@pytest.mark.parametrize(("own_voice", "verdict"), [(4, "leaks"), (0, "not shown")])
def test_rows_give_a_person_away_only_if_they_hold_something_of_them(own_voice, verdict, numbered):
    rng, who, task = np.random.default_rng(0), np.arange(160) // 4, np.arange(160) // 2 % 2
    # Each task has its own voice, so enrolling one task and testing the other would find nothing.
    values = own_voice * rng.normal(size=(40, 2, 12))[who, task] + rng.normal(size=(160, 12))
    rows = pd.DataFrame({"speaker": who, "task": task, "gender": "female"}).astype(str)
    if numbered:
        rows["task"] += ["a", "b"] * 80
    rows = rows.assign(recording=rows.index)
    attacks = row_leakage(pd.DataFrame(values), rows).set_index("attack")
    assert attacks.at["nonlinear_probe", "verdict"] == verdict


def test_init_offers_a_score_and_leaves_coded_sex_to_the_user():
    table = study().drop(columns="ill").rename(columns={"total": "total_UPDRS"})
    table.assign(sex=table["sex"].map({"F": 1, "M": 0})).to_csv("t.data", index=False)
    said = " ".join(init(Path("t.data")))
    assert "or a score as `target`" in said and "give the codes of 'sex'" in said
    text = Path("config/config.yaml").read_text()
    with pytest.raises(InputError, match="needs `label`, or `target`"):
        resolve_config(yaml.safe_load(text), SCHEMA)
    config = yaml.safe_load(text.replace("# target: total_updrs", "target: total_updrs"))
    values, listed, _ = features(resolve_config(config, SCHEMA))
    assert list(values) == VOICE
    assert list(listed["visit"].astype(float)) == list(table["test_time"])


@pytest.mark.parametrize("source", ["data", "data/voice.csv"])
def test_init_joins_the_people_beside_a_table_and_maps_its_tasks(source):
    table = study().rename(columns={"subject#": "sid", "ill": "target"})
    table["token"] = ["Speech1", "Speech2", "Speech3", "Vowel1", "Vowel2", "Vowel3"] * 16
    Path("data").mkdir()
    table[[*VOICE, "sid", "token", "target"]].to_csv("data/voice.csv")
    people = (
        table[["sid", "age", "sex"]].drop_duplicates().set_axis(["ID:", "Age:", "Sex:"], axis=1)
    )
    halves = [half.reset_index(drop=True) for half in (people[:9], people[9:])]
    pd.concat(halves, axis=1).to_csv("data/people.csv", index=False)
    list(init(Path(source)))
    config = resolve_config(yaml.safe_load(Path("config/config.yaml").read_text()), SCHEMA)
    values, listed, _ = features(config)
    assert list(values) == VOICE
    assert listed[["speaker", "age", "task"]].to_numpy().tolist() == (
        table[["sid", "age", "token"]].to_numpy().tolist()
    )


def test_results_are_kept_from_another_table_but_not_from_an_edit_of_their_own(tmp_path):
    (tmp_path / "work").mkdir()
    note_owner(tmp_path, {"t.csv": {"source": {"path": "t.csv"}, "digest": "before the edit"}})
    for name in ("t.csv", "other.csv"):
        study().to_csv(name)
    require_same_corpus(tmp_path, [Path("t.csv")], audio=False)
    with pytest.raises(InputError, match="shares no table"):
        require_same_corpus(tmp_path, [Path("other.csv")], audio=False)


def test_a_missing_manifest_is_not_taken_for_one_without_audio():
    audit = resolved({"path": "gone.csv", "label": "ill"}, features=["mfcc"])["audit"]
    assert "audio" not in audit["corpus"]


def test_numbered_takes_are_not_read_as_so_many_people():
    table = study()[[*VOICE, "ill"]].assign(name=[f"phon_S{n // 4:02}_{n % 4}" for n in range(96)])
    table.assign(ill=np.arange(96) // 4 % 2).to_csv("t.csv", index=False)
    (problem,) = read(resolved({"label": "ill"}))[0].problems
    assert "'phon_S00_0' and 'phon_S00_1' look like one person's" in problem.cause
    for keys, people in (
        ({"pattern": "{speaker,.+}_{take}"}, 24),
        ({"columns": {"speaker": "name"}}, 96),
    ):
        found = read(resolved({"label": "ill", **keys}))[0]
        assert found.recordings["speaker"].nunique() == people
