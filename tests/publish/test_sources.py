import subprocess

import pytest
import yaml

from voxaudit import __version__
from voxaudit.workflow.sources import archived_files
from workflows import ROOT


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="needs a git checkout")
def test_every_committed_file_of_the_workflow_is_archived():
    listing = subprocess.check_output(["git", "ls-files", "workflow", "slurm"], cwd=ROOT, text=True)
    assert set(listing.splitlines()) - set(archived_files(ROOT)) == set()


def test_the_citation_has_this_version():
    citation = yaml.safe_load((ROOT / "CITATION.cff").read_text(encoding="utf-8"))
    assert citation["version"] == __version__
