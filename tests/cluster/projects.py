"""A copy of the project with a small synthetic corpus outside it, run as a user would run it."""

import io
import json
import os
import shutil
import subprocess
import sys
from importlib import metadata
from pathlib import Path

import numpy as np
import pandas as pd
import soundfile
import yaml

from voxaudit.audio.source import SAMPLE_RATE
from voxaudit.demo.voice import Voice, speak
from voxaudit.workflow.deployment import image_name
from workflows import ROOT, Run, run_snakemake

SNAKEMAKE = Path(sys.executable).with_name("snakemake")
LOCAL_SLURM = Path(__file__).with_name("local_slurm.sh")
ON_SLURM = ["--cores", "32", "--profile", "slurm"]
IMAGE = ROOT / image_name(ROOT / "workflow" / "envs")
GPU_RULES = {"encode", "nusd_train", "score_model"}
FIELDS = "JobID,Comment,State,Account,Partition,ReqCPUS,ReqMem,ReqTRES,TimelimitRaw,MaxRSS"
FIELDS += ",QOS,Constraints"
FAIL_ONCE = """\
import os
if not os.path.exists("failed"):
    os.mkdir("failed")
    raise MemoryError
"""
# A Snakefile that notes the jobs of ours, and ends before the first.
NOTE_JOBS = """\
import json
include: SNAKEFILE
onstart:
    noted = [
        dict(
            rule=job.name,
            params=dict(job.params.items()),
            resources=dict(job.resources.items()),
            threads=job.threads,
            declares_threads=job.rule.ruleinfo.threads is not None,
            is_local=job.rule.ruleinfo.localrule,
            log=list(job.log),
            conda=job.rule.conda_env,
            container=job.container_img_url,
        )
        for job in workflow.dag.needrun_jobs()
        if not job.rule.norun
    ]
    Path("jobs.json").write_text(json.dumps(noted))
    sys.exit(0)
"""


def write_corpus(folder):
    """24 speakers. The audio is linked from a folder whose name `--bind` could not express."""
    store, corpus = folder / "audio: raw, v1", folder / "corpus"
    store.mkdir()
    corpus.mkdir()
    rng = np.random.default_rng(0)
    rows = []
    for number in range(24):
        ill, male, name = number % 2, number // 2 % 2, f"{number:03}.wav"
        resonances = rng.uniform([450, 1200, 2400], [800, 1800, 3200])
        voice = Voice(rng.normal(120 if male else 210, 12), resonances, rng.normal(0.5 + ill, 0.5))
        soundfile.write(store / name, 0.5 * speak(voice, 2.2, rng), SAMPLE_RATE)
        (corpus / name).symlink_to(store / name)
        rows.append({"path": name, "ill": ill, "gender": "male" if male else "female"})
    pd.DataFrame(rows).to_csv(corpus / "manifest.csv", index=False)
    return corpus / "manifest.csv"


def small_config(manifest):
    """The least that runs every kind of rule."""
    corpus = {"format": "manifest", "path": str(manifest), "label": "ill", "synthetic": True}
    audit = {"dataset_configs": ["imbalanced"], "layers": [9], "classifiers": ["svm"], "seeds": [0]}
    audit["cross_validation"] = {"repeats": 1}
    audit["classifier_settings"] = {"svm": {"C": [1, 100], "gamma": [0.01]}}
    nusd = {"models": ["depaudionet"], "betas": [5], "seeds": [1000], "epochs": 1}
    return {
        "shards": 1,
        "audit": {"corpus": corpus, **audit},
        "nusd": {"corpus": dict(corpus), "segment_seconds": 0.48, **nusd},
    }


def copy_project(folder, config):
    for part in ("workflow", "slurm", "config"):
        shutil.copytree(ROOT / part, folder / part, ignore=shutil.ignore_patterns("__pycache__"))
    replace_in(folder / "slurm" / "config.yaml", "gpu: 1", "gpu: 0")  # a pretended one stops a job
    for name in ("CITATION.cff", "LICENSE", "Makefile", "hatch_build.py", "pyproject.toml"):
        shutil.copy(ROOT / name, folder)
    (folder / "config" / "config.yaml").write_text(yaml.safe_dump(config), encoding="utf-8")
    return folder


def replace_in(file, old, new):
    text = file.read_text(encoding="utf-8")
    assert old in text
    file.write_text(text.replace(old, new), encoding="utf-8")


def planned_jobs(folder, config, *targets):
    (folder / "workflow").mkdir(exist_ok=True)
    text = NOTE_JOBS.replace("SNAKEFILE", repr(str(ROOT / "workflow" / "Snakefile")))
    (folder / "workflow" / "Snakefile").write_text(text, encoding="utf-8")
    run_snakemake(folder, config, "all", *targets, root=folder)
    return json.loads((folder / "jobs.json").read_bytes())


def start_script_with(project, name, code):
    script = project / "workflow" / "scripts" / name
    script.write_text(code + script.read_text(encoding="utf-8"), encoding="utf-8")


def link_to_scratch(project, *folders):
    """Each to a place of its own, so that no mount serves two."""
    for number, folder in enumerate(folders):
        target = project.with_name(f"scratch {number}") / "mine"
        target.mkdir(parents=True)
        (project / folder).parent.mkdir(parents=True, exist_ok=True)
        (project / folder).symlink_to(target)


def plant_in_user_site(base, name):
    """As `pip install --user` would, at the pinned version. Returns the variable that finds it."""
    site = base / "lib" / "python3.11" / "site-packages"
    facts = site / f"{name}-{metadata.version(name)}.dist-info"
    facts.mkdir(parents=True)
    (facts / "METADATA").write_text(f"Name: {name}\nVersion: {metadata.version(name)}\n", "utf-8")
    (site / f"{name}.py").write_text(f"raise RuntimeError('the {name} in ~/.local')\n", "utf-8")
    return {"PYTHONUSERBASE": str(base)}


def run(project, *command, succeeds=True, **variables):
    done = subprocess.run(
        command,
        cwd=project,
        env={**os.environ, **variables},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=3000,
    )
    (project / "terminal.txt").write_text(done.stdout, encoding="utf-8")
    assert (done.returncode == 0) == succeeds, done.stdout[-6000:]
    return Run(done.returncode, done.stdout)


def run_on_slurm(project, *arguments, succeeds=True, first="", program=(SNAKEMAKE,), **variables):
    """Run the documented command on a throw-away SLURM, and return its accounts, a row a job.

    `first` is shell code that sets the site up. What it starts can follow the run in `run.txt`.
    """
    sacct = f"sacct --parsable2 --units=M --format={FIELDS} >sacct.txt"
    then_sacct = f'{first}\n"$@" 2>&1 | tee run.txt; code=$PIPESTATUS; {sacct}; exit $code'
    command = [*program, *arguments, *ON_SLURM, "--slurm-init-seconds-before-status-checks", "1"]
    script = ["bash", "-c", then_sacct, "bash"]
    run(project, LOCAL_SLURM, *script, *command, succeeds=succeeds, **variables)
    return read_accounts((project / "sacct.txt").read_text(encoding="utf-8"))


def read_accounts(text):
    rows = pd.read_csv(io.StringIO(text), sep="|", dtype={"JobID": str, "MaxRSS": str})
    job = rows["JobID"].str.partition(".")[0]
    # The batch step's Snakemake waits, in the same allocation, for the step that does the work.
    used = rows["MaxRSS"].str.rstrip("M").astype(float).groupby(job).sum()
    jobs = rows[rows["JobID"] == job].set_index("JobID")
    return jobs.assign(
        rule=jobs["Comment"].str.extract(r"^rule_(.+?)(?:_wildcards_|$)", expand=False),
        gpus=jobs["ReqTRES"].str.extract(r"gres/gpu=(\d+)", expand=False).fillna("0").astype(int),
        asked_mb=jobs["ReqMem"].str.rstrip("M").astype(float),
        used_mb=used,
    )


def assert_same_tables(project, reference):
    """Every tidy table and every recording's prediction, to rounding error."""
    patterns = ("*/tables/*.tsv", "*/predictions/**/*.tsv", "nusd/runs/**/predictions.tsv")
    ours, theirs = (
        {
            str(path.relative_to(root)): pd.read_csv(path, sep="\t")
            for pattern in patterns
            for path in (root / "results").glob(pattern)
        }
        for root in (project, reference)
    )
    assert ours.keys() == theirs.keys()
    assert {"results/audit/tables/grid.tsv", "results/nusd/tables/table2.tsv"} <= ours.keys()
    for name, table in ours.items():
        pd.testing.assert_frame_equal(table, theirs[name], obj=name)
