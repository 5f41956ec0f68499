"""The runs behind the evidence page. Each is a project of its own, so each can resume."""

import shutil
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
import yaml

AGE_CUTOFF = 45  # at the default of 65, hardly a control is in the older group
SMALL_GRID: dict[str, Any] = {
    "features": ["mfcc", "egemaps"],
    "classifiers": ["svm", "logistic"],
    "classifier_settings": {"svm": {"C": [1, 10], "gamma": [0.1, 0.01]}},
    "cross_validation": {"folds": 5, "repeats": 2},
    "dataset_configs": ["imbalanced"],
    "replication": True,  # the page shows its tables `selection` and `nested`
    "age_cutoff": AGE_CUTOFF,
}
NUSD: dict[str, Any] = {"betas": [5], "seeds": [1000, 1100], "epochs": 12}
PRIVACY_SEEDS = 1
LOCAL_CONTROLS = 40
WHISPER, WHISPER_LAYERS = "openai/whisper-base", [2, 4, 6]
BOTH_TASKS = "both_tasks.csv"


class Corpus(NamedTuple):
    title: str
    label: str


# By the name of its folder.
CORPORA = {
    "svd-vowel": Corpus("Saarbrücken", "pathological"),
    "svd-phrase": Corpus("Saarbrücken", "pathological"),
    "pvqd": Corpus("PVQD", "dysphonic"),
    "voiced": Corpus("VOICED", "pathological"),
    "speechocean762": Corpus("speechocean762", "low_proficiency"),
}


@dataclass(frozen=True)
class Run:
    name: str
    title: str
    corpus: str
    settings: dict[str, Any] = field(default_factory=dict)
    external: tuple[str, ...] = ()
    label: str = ""  # if it is not the corpus's usual one
    manifest: str = "manifest.csv"
    study: str = "audit"
    target: str = ""  # a score to predict in place of the label
    other_task: str = ""  # a corpus of the same people, whose recordings join this one's

    @property
    def label_column(self) -> str:
        return self.label or CORPORA[self.corpus].label

    def config(self, corpora: Path) -> dict[str, Any]:
        section = {"corpus": corpus_section(corpora, self.corpus, self.label, self.manifest)}
        if self.target:
            section["corpus"]["target"] = self.target
        if self.other_task:
            section["corpus"]["path"] = BOTH_TASKS
        if self.external:
            section["external"] = {
                external_name(name): corpus_section(corpora, name) for name in self.external
            }
        defaults = SMALL_GRID if self.study == "audit" else {}
        return {"shards": 1, self.study: section | defaults | self.settings}


@dataclass(frozen=True)
class PrivacyRun:
    name: str
    title: str
    corpus: str
    label: str
    manifest: str = "manifest.csv"


def corpus_section(
    corpora: Path, name: str, label: str = "", manifest: str = "manifest.csv"
) -> dict[str, Any]:
    path = str(corpora / name / manifest)
    return {"format": "manifest", "path": path, "label": label or CORPORA[name].label}


def external_name(corpus: str) -> str:
    return corpus.replace("-", "_")


TESTS = {"dataset_configs": ["imbalanced", "matched"], "perturbations": ["telephone"]}
EVERY_CHANGE = {"perturbations": ["noise", "telephone", "codec", "reverberation", "level"]}
VOWEL = Run(
    "svd-vowel",
    "Saarbrücken, vowel",
    "svd-vowel",
    TESTS | EVERY_CHANGE | {"noise_snrs": [10]},
    ("voiced", "pvqd"),
)
PHRASE = Run("svd-phrase", "Saarbrücken, sentence", "svd-phrase", TESTS, ("pvqd",))
HEARD = Run("pvqd", "PVQD, heard as dysphonic", "pvqd", TESTS, ("svd-vowel", "voiced"))
DIAGNOSED = Run(
    "pvqd-diagnosis",
    "PVQD, has a diagnosis",
    "pvqd",
    TESTS,
    ("svd-vowel", "voiced"),
    "pathological",
    "manifest_pathological.csv",
)
VOICED = Run("voiced", "VOICED", "voiced", TESTS, ("svd-vowel", "pvqd"))
MODELS = (VOWEL, PHRASE, HEARD, DIAGNOSED, VOICED)

EXAMPLE = Run("example", VOWEL.title, "svd-vowel", {"age_cutoff": 65})
SITES = Run("pvqd-sites", HEARD.title, "pvqd", {"cross_validation": {"hold_out": "site"}})
CONTROL = Run("voiced-gender", "VOICED, gender", "voiced", {"confounds": ["age"]}, label="gender")
SEVERITY = Run(
    "pvqd-severity",
    "PVQD, severity",
    "pvqd",
    {
        "features": ["egemaps", "whisper"],
        "encoders": {"whisper": WHISPER},
        "layers": WHISPER_LAYERS,
        "pieces": {"count": 2},  # Whisper takes as long for a second as for thirty
        "condition": "the severity of dysphonia",
        "classifiers": ["ridge"],
        "classifier_settings": {},
        "replication": False,
    },
    target="severity",
)
AUGMENTED = Run(
    "svd-vowel-augmented",
    VOWEL.title,
    "svd-vowel",
    {"augment": EVERY_CHANGE["perturbations"], "noise_snrs": [10], "replication": False},
    VOWEL.external,
)
FUSED = Run(
    "svd-both",
    "Saarbrücken, vowel and sentence",
    "svd-vowel",
    {"replication": False},
    other_task="svd-phrase",
)
NETWORKS = Run("nusd", "speechocean762", "speechocean762", NUSD, study="nusd")
PRIVACY = (
    PrivacyRun("privacy-pvqd", "PVQD, dysphonia", "pvqd", "dysphonic"),
    PrivacyRun("privacy-speechocean762", "speechocean762, gender", "speechocean762", "gender"),
)

# A later run of a chain starts from a copy of the first, whose features it reuses.
Chain = Sequence[Run | PrivacyRun]
AUDIT_CHAINS: tuple[Chain, ...] = (
    (VOWEL, AUGMENTED, EXAMPLE),
    (HEARD, SEVERITY, SITES),
    (FUSED,),
    (VOICED, CONTROL),
    (PHRASE,),
    (DIAGNOSED,),
)
NETWORK_CHAINS: tuple[Chain, ...] = (*((run,) for run in PRIVACY), (NETWORKS,))


def missing_manifests(corpora: Path, chains: Sequence[Chain]) -> list[str]:
    needed = {f"{run.corpus}/{run.manifest}" for chain in chains for run in chain}
    return sorted(name for name in needed if not (corpora / name).is_file())


def run_chain(chain: Chain, corpora: Path, out: Path, cores: int) -> str | None:
    """What went wrong, if anything did."""
    for run in chain:
        folder = out / run.name
        if run is not chain[0] and not folder.exists():
            copy = shutil.copytree(out / chain[0].name, f"{folder}.partial", dirs_exist_ok=True)
            Path(copy).rename(folder)
        folder.mkdir(parents=True, exist_ok=True)
        log = folder / "terminal.txt"
        with log.open("w", encoding="utf-8") as stream:
            ended = subprocess.run(
                prepared_command(run, corpora, folder, cores),
                cwd=folder,
                stdout=stream,
                stderr=stream,
            )
        if ended.returncode:
            return f"The run {run.name} failed. See {log}."
        print(f"{run.name} is up to date.", flush=True)
    return None


def prepared_command(run: Run | PrivacyRun, corpora: Path, folder: Path, cores: int) -> list[str]:
    if isinstance(run, PrivacyRun):
        return [
            *(sys.executable, "-u", str(Path(__file__).resolve().with_name("privacy.py"))),
            *("--corpus", str(corpora / run.corpus / run.manifest), "--label", run.label),
            *("--seeds", str(PRIVACY_SEEDS), "--out", "."),
        ]
    if run.other_task:
        write_both_tasks(corpora / run.corpus, corpora / run.other_task, folder / BOTH_TASKS)
    config = yaml.safe_dump(run.config(corpora), sort_keys=False)
    (folder / "config.yaml").write_text(config, encoding="utf-8")
    program = str(Path(sys.executable).with_name("voxaudit"))
    # A run that was killed leaves its lock, and nothing else works in these folders.
    return [program, "run", "--configfile", "config.yaml", "--cores", str(cores), "--nolock"]


def write_both_tasks(first: Path, second: Path, manifest: Path) -> None:
    tables = {folder: pd.read_csv(folder / "manifest.csv", dtype=str) for folder in (first, second)}
    rows = [table.assign(path=f"{folder}/" + table["path"]) for folder, table in tables.items()]
    pd.concat(rows).to_csv(manifest, index=False)
