"""When a results folder counts as the last run left it."""

from pathlib import Path

import pytest

from voxaudit.digests import stamp
from voxaudit.workflow.reruns import NOTES, Seal, watch


def write(path, text="x"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


@pytest.fixture
def seal(tmp_path, monkeypatch):
    """Of a run that is under way, in a folder whose name is one of those that may go."""
    monkeypatch.chdir(tmp_path)
    seal = Seal(Path("paper/figures/v1"))
    seal.renew()
    for name in ("audit/tables/gaps.tsv", "audit/figures/roc.png"):
        write(seal.results / name)
    write(NOTES / "gaps")
    return seal


@pytest.mark.parametrize(
    ("deleted", "breaks"),
    [
        ("paper/figures/v1/audit/figures/roc.png", False),
        ("paper/figures/v1/audit/tables/gaps.tsv", True),
        (NOTES / "gaps", True),
    ],
)
def test_a_lost_table_or_note_breaks_it_and_a_lost_figure_does_not(seal, deleted, breaks):
    seal.close({})
    write(NOTES / "another_folders")
    assert not seal.is_broken()
    Path(deleted).unlink()
    assert seal.is_broken() == breaks


def test_it_is_closed_from_another_directory(seal, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path.parent)
    seal.close({})
    assert not seal.is_broken()


def test_it_stays_broken_if_a_dry_run_saw_new_code_while_a_job_ran(seal):
    state = Path(watch("code/train", "old"))
    left = {state: stamp(state)}
    watch("code/train", "newer")
    seal.close(left)
    assert seal.is_broken()
