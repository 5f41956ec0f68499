"""Who is left out of an external corpus. Every person here is invented."""

import numpy as np
import pandas as pd
import pytest

from voxaudit.audit.elsewhere import their_cohort
from voxaudit.corpora.differences import difference_table
from voxaudit.corpora.overlap import SAME_AUDIO, SAME_ID, overlap
from voxaudit.corpora.problems import ANALYSED, EXCLUDED, flow_table
from voxaudit.corpora.recordings import labelled, read_left_out, read_tested
from voxaudit.errors import Skipped
from voxaudit.tables import write_table


def people(name, speakers, seed):
    rng, count = np.random.default_rng(seed), len(speakers)
    facts = {"gender": rng.choice(["female", "male"], count), "age": rng.integers(50, 80, count)}
    names = [f"{name}{n}" for n in range(count)]
    return pd.DataFrame({"recording": names, "speaker": map(str, speakers), **facts, "file": names})


def corpus(table, **more):
    audio = {row.recording: {"digest": row.file} for row in table.itertuples()}
    return {"recordings": table.to_dict("list"), "audio": audio, "format": "manifest", **more}


MAIN = people("main", range(1, 31), 0)
NUMBERED_ALIKE = people("other", range(1, 21), 1)


def left_out(table, **more):
    found = overlap(corpus(MAIN), corpus(table, **more)).left_out
    return dict(zip(found["recording"], found["reason"], strict=True))


def warnings(table, **more):
    rows = difference_table(corpus(MAIN), corpus(table, **more)).query("warned")
    return dict(zip(rows["aspect"], rows["finding"], strict=True))


def test_people_who_come_back_are_left_out_despite_a_slip_and_a_respelled_id():
    table = people("other", range(101, 121), 1)
    table.loc[:9, ["speaker", "gender", "age"]] = MAIN.assign(age=MAIN["age"] + 3)[:10]
    table.loc[0, "age"], table.loc[1, "speaker"] = 5, "002"
    assert left_out(table) == {f"other{n}": SAME_ID for n in range(10)}
    assert warnings(table)["shared speakers"].startswith("10 of its 20 speakers")


def test_two_corpora_that_each_count_from_one_share_nobody():
    assert left_out(NUMBERED_ALIKE) == {}
    assert list(warnings(NUMBERED_ALIKE)) == ["other people's IDs"]
    assert len(left_out(NUMBERED_ALIKE, same_ids=True)) == 20


def test_equal_ids_with_nothing_to_tell_by_are_left_out_unless_the_config_says_otherwise():
    table = NUMBERED_ALIKE.assign(gender=None, age=None)
    assert len(left_out(table)) == 20
    assert "`same_ids: false`" in warnings(table)["shared speakers"]
    assert (left_out(table, same_ids=False), warnings(table, same_ids=False)) == ({}, {})


def test_a_copy_under_another_id_takes_its_speakers_other_recordings_with_it():
    table = people("other", ["a", "a", "b", "c"], 1).assign(file=["main3", "x", "y", "z"])
    ours, theirs = (
        pd.DataFrame({"recording": [n], "digest": "samples"}) for n in ("main4", "other2")
    )
    found = overlap(corpus(MAIN, index=ours), corpus(table, same_ids=False, index=theirs))
    assert found.left_out["recording"].tolist() == ["other0", "other1", "other2"]
    assert (set(found.left_out["reason"]), found.copies) == ({SAME_AUDIO}, 2)


def test_a_copy_under_its_own_id_shows_that_the_ids_are_the_same_peoples():
    table = NUMBERED_ALIKE.assign(file=["main0", *NUMBERED_ALIKE["file"][1:]])
    assert len(left_out(table)) == 20


def test_the_flow_counts_them_and_the_cohort_lacks_them(tmp_path):
    table = people("other", ["a", "a", "b", "c"], 1).assign(file=["main3", "x", "y", "z"], ill="1")
    tables = {
        "recordings": table.assign(seconds=1.0),
        "shared": overlap(corpus(MAIN), corpus(table)).left_out,
        "faults": pd.DataFrame({"recording": ["other1"], "reason": "silent"}),
        "excluded": pd.DataFrame(columns=["recording", "reason"]),
    }
    files = {name: tmp_path / f"{name}.tsv" for name in tables}
    for name, path in files.items():
        write_table(tables[name], path)
    kept, index = read_tested(files), table.assign(digest=table["file"])
    flow = flow_table(kept, read_left_out(files), tables["faults"], index, [])
    assert flow.set_index("stage")["n"][["found", EXCLUDED, ANALYSED]].tolist() == [4, 1, 2]
    assert their_cohort(labelled(kept, "ill"), "b", table)["speaker"].tolist() == ["b", "c"]
    with pytest.raises(Skipped, match="all its speakers"):
        labelled(kept[:0], "ill")
