"""A job's libraries start as many threads as its rule has, not as many as the machine has."""

import pandas as pd
import pytest

from corpus_fixtures import small_audit, write_manifest
from encoder_fixtures import small_encoder
from workflows import copy_workflow, run_snakemake

pytestmark = pytest.mark.workflow
# After each script: the size of every pool that it has loaded.
PROBE = """
import sys, threadpoolctl
pools = {pool["internal_api"]: pool["num_threads"] for pool in threadpoolctl.threadpool_info()}
for name, count in (("torch", "get_num_threads"), ("pyarrow", "cpu_count")):
    if name in sys.modules:
        pools[name] = getattr(sys.modules[name], count)()
with open("pools.csv", "a") as file:
    file.writelines(f"{snakemake.rule},{snakemake.threads},{p},{n}\\n" for p, n in pools.items())
"""


def test_every_pool_follows_its_rules_threads(tmp_path, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "32")  # as a cluster's shell profile may have it
    folder = copy_workflow(tmp_path)
    for script in (folder / "workflow" / "scripts").glob("*.py"):
        script.write_text(script.read_text(encoding="utf-8") + PROBE, encoding="utf-8")
    config = small_audit(
        write_manifest(folder / "corpus", 16),
        encoders={"mine": small_encoder(folder / "mine", "wav2vec2", 1)},
        features=["mine"],
        layers=[1],
        seeds=[0],
    )
    run_snakemake(
        folder, config, "results/audit/predictions/ill/imbalanced/mine/1/svm/0.tsv", root=folder
    )
    pools = pd.read_csv(folder / "pools.csv", names=["rule", "threads", "pool", "size"])
    assert pools[pools["size"] != pools["threads"]].empty
    seen = set(zip(pools["rule"], pools["pool"], pools["size"], strict=True))
    assert {("encode", "torch", 2), ("audit_fit", "openblas", 1)} <= seen
