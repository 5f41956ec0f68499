"""The runs behind the evidence page. Each is a project of its own, so each can resume."""

import shutil
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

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
LAYERS = [0, 4, 8, 12]
NUSD: dict[str, Any] = {"betas": [5], "seeds": [1000, 1100], "epochs": 12}
PRIVACY_SEEDS = 1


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

    @property
    def label_column(self) -> str:
        return self.label or CORPORA[self.corpus].label

    def config(self, corpora: Path) -> dict[str, Any]:
        section = {"corpus": corpus_section(corpora, self.corpus, self.label, self.manifest)}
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
ENCODER = Run(
    "svd-vowel-wav2vec2",
    "Saarbrücken, vowel, wav2vec2",
    "svd-vowel",
    TESTS | {"features": ["wav2vec2"], "layers": LAYERS},
    ("voiced",),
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
MODELS = (VOWEL, ENCODER, PHRASE, HEARD, DIAGNOSED, VOICED)

EXAMPLE = Run("example", VOWEL.title, "svd-vowel", {"age_cutoff": 65})
SITES = Run("pvqd-sites", HEARD.title, "pvqd", {"cross_validation": {"hold_out": "site"}})
CONTROL = Run("voiced-gender", "VOICED, gender", "voiced", {"confounds": ["age"]}, label="gender")
NETWORKS = Run("nusd", "speechocean762", "speechocean762", NUSD, study="nusd")
PRIVACY = (
    PrivacyRun("privacy-pvqd", "PVQD, dysphonia", "pvqd", "dysphonic"),
    PrivacyRun("privacy-speechocean762", "speechocean762, gender", "speechocean762", "gender"),
)

# A later run of a chain starts from a copy of the first, whose features it reuses.
Chain = Sequence[Run | PrivacyRun]
CHAINS: tuple[Chain, ...] = (
    (VOWEL, EXAMPLE),
    *((run,) for run in PRIVACY),
    (VOICED, CONTROL),
    (HEARD, SITES),
    (ENCODER,),
    (NETWORKS,),
    (PHRASE,),
    (DIAGNOSED,),
)


def missing_manifests(corpora: Path) -> list[str]:
    needed = {f"{run.corpus}/{run.manifest}" for chain in CHAINS for run in chain}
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
    config = yaml.safe_dump(run.config(corpora), sort_keys=False)
    (folder / "config.yaml").write_text(config, encoding="utf-8")
    program = str(Path(sys.executable).with_name("voxaudit"))
    # A run that was killed leaves its lock, and nothing else works in these folders.
    return [program, "run", "--configfile", "config.yaml", "--cores", str(cores), "--nolock"]
