"""How many SLURM jobs each paper's full study submits."""

import pytest
import yaml

from cluster.projects import GPU_RULES, planned_jobs
from workflows import ROOT


@pytest.mark.parametrize(("study", "most", "on_gpus"), [("audit", 200, 32), ("nusd", 250, 95)])
def test_a_papers_study_submits_what_the_page_says(tmp_path, study, most, on_gpus):
    """The papers' settings on the demo's corpus, since no count depends on a corpus's size."""
    papers, demo = (
        yaml.safe_load((ROOT / "config" / name).read_bytes())
        for name in ("papers.yaml", "config.yaml")
    )
    settings = {**papers[study], "corpus": demo[study]["corpus"]}
    jobs = planned_jobs(tmp_path, {"shards": papers["shards"], study: settings})
    submitted = [job["rule"] for job in jobs if not job["is_local"]]
    assert len(submitted) < most
    assert sum(rule in GPU_RULES for rule in submitted) == on_gpus
