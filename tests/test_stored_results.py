"""What a script's block of results leaves in its output files."""

import pandas as pd
import pytest

from voxaudit.errors import InputError, Skipped
from voxaudit.tables import read_json, read_table
from voxaudit.tables.results import read_result, results_in

TABLE = pd.DataFrame({"metric": ["uar", "auc"], "value": [0.5, 0.75]})


def outputs_in(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(exist_ok=True)
    return {name: str(folder / name) for name in names}


def test_each_result_is_stored_in_the_form_of_its_kind_and_its_file(tmp_path):
    outputs = outputs_in(tmp_path, "a.tsv", "a.parquet", "a.json", "a.bin")
    with results_in(outputs) as results:
        results |= {"a.tsv": TABLE, "a.parquet": TABLE, "a.json": {"n": 1}, "a.bin": b"\0"}
    pd.testing.assert_frame_equal(read_table(outputs["a.tsv"]), TABLE)
    pd.testing.assert_frame_equal(pd.read_parquet(outputs["a.parquet"]), TABLE)
    assert read_json(outputs["a.json"]) == {"n": 1}
    assert (tmp_path / "a.bin").read_bytes() == b"\0"


def test_a_skipped_block_keeps_what_it_made_and_gives_the_rest_its_reason(tmp_path):
    outputs = outputs_in(tmp_path, "made.tsv", "own.tsv", "late.tsv", "late.parquet")
    with results_in(outputs) as results:
        results |= {"made.tsv": TABLE, "own.tsv": Skipped("no ages")}
        raise Skipped("too few")
    pd.testing.assert_frame_equal(read_result(outputs["made.tsv"]), TABLE)
    for name, reason in {
        "own.tsv": "no ages",
        "late.tsv": "too few",
        "late.parquet": "too few",
    }.items():
        with pytest.raises(Skipped, match=f"^{reason}$"):
            read_result(outputs[name])


def test_a_block_that_fails_stores_nothing(tmp_path):
    with pytest.raises(InputError), results_in(outputs_in(tmp_path, "a.tsv")) as results:
        results["a.tsv"] = TABLE
        raise InputError("bad")
    assert not list(tmp_path.iterdir())


def test_an_output_that_the_block_forgets_is_an_error(tmp_path):
    with pytest.raises(KeyError, match=r"a\.tsv"), results_in(outputs_in(tmp_path, "a.tsv")):
        pass


def test_a_result_whose_output_the_config_turns_off_is_dropped(tmp_path):
    with results_in({**outputs_in(tmp_path, "a.tsv"), "off": [], "unmade": []}) as results:
        results |= dict.fromkeys(["a.tsv", "off", "undeclared"], TABLE)
    assert [path.name for path in tmp_path.iterdir()] == ["a.tsv"]


@pytest.mark.parametrize("synthetic", [False, True])
def test_only_the_tables_for_readers_are_marked_as_synthetic(tmp_path, synthetic):
    outputs = outputs_in(tmp_path, "tables/a.tsv", "work/a.tsv")
    with results_in(outputs, synthetic) as results:
        results |= dict.fromkeys(outputs, TABLE)
    assert ["data" in read_table(path) for path in outputs.values()] == [synthetic, False]
    pd.testing.assert_frame_equal(read_result(outputs["tables/a.tsv"]), TABLE)
