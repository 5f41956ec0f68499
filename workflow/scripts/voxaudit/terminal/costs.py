"""Each rule's stage, and about how many seconds of one CPU core its jobs take.

The rates are rounded from the demo and from the Saarbrücken vowels, on an AMD EPYC.
"""

import json
import zipfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from voxaudit.audit import augment, design
from voxaudit.corpora.files import AUDIO_SUFFIXES
from voxaudit.corpora.formats import has_audio
from voxaudit.features.names import BASELINES, CLINICAL
from voxaudit.workflow.config import is_demo


class Cost(NamedTuple):
    fixed: float = 0  # besides `START_UP`
    per_recording: float = 0
    per_hour: float = 0  # of audio


START_UP = 1.5
TARGETS = ("all", "audit", "nusd", "model")  # rules that run nothing
SHARDED = (
    *("prepare_audio", "prepare_audio_as_recorded", "side_measures"),
    *("extract_baseline", "measure_clinical", "encode", "score_model"),
)
# In the order of a run. `Costs` adds the fits and the epochs. Any other rule is `EVALUATING`.
EVALUATING, OTHER = "Evaluating", Cost(0.3, 0.002)
STAGES = {
    "Reading the corpus": {
        "demo_corpus": Cost(4),
        "read_corpus": Cost(1, 0.005, 5),
        "accept_corpus check audit_cohorts audit_plan nusd_check": Cost(),
        "require_columns require_cohort": Cost(),
        "table_problems external_problems no_audio needs_audio": Cost(),
    },
    "Preparing the audio": {
        "prepare_audio prepare_audio_as_recorded": Cost(4, 0.02, 15),
        "side_measures": Cost(2, 0.005, 25),
        "decoding_faults nusd_cohort audit_members": Cost(),
        "compare_corpora": Cost(5, 0.03),
    },
    "Extracting features": {
        "encode score_model": Cost(8, 0, 750),
        "extract_baseline": Cost(2, 0.005, 5),
        "measure_clinical": Cost(4, 0.03, 190),
        "fetch_model describe_model describe_encoder": Cost(),
        "join_features join_feature_table stack_layers stack_copies": Cost(),
    },
    "Fitting classifiers": {
        "audit_trials cross_validate audit_cells audit_fit selection_table": Cost(1),
        "mitigate fusion_weights external_predictions perturbed_predictions": Cost(1),
        "save_audit_model": Cost(10),
    },
    "Training networks": {"nusd_train": Cost(3), "nusd_embed": Cost(2, 0.02)},
    EVALUATING: {"audit_privacy encoder_table nusd_tables": Cost(2, 0.04)},
    "Writing the results": {
        "render_audit render_nusd save_nusd_model paper": Cost(10),
        "render_replication": Cost(20),
        "publish": Cost(30),
        "report": Cost(2),
    },
}
RULES = {
    rule: (stage, cost)
    for stage, groups in STAGES.items()
    for names, cost in groups.items()
    for rule in names.split()
}
EXTRACTING = {"egemaps": Cost(1, 0.03, 60)}
EPOCH = {"ecapa": 10, "depaudionet": 4.5, "depaudionet_mel": 2}  # for each hour of segments


def stage_of(rule: str) -> str:
    return RULES[rule][0] if rule in RULES else EVALUATING


class Size(NamedTuple):
    recordings: float
    hours: float


DEMO = {"pitt": Size(120, 0.1), "daic-woz": Size(52, 0.2)}
SAMPLE = 16  # files whose headers are read
BYTES_A_SECOND = 16_000  # where no header gives the length


def size_of(corpus: dict[str, Any], files: Sequence[Path], results: Path) -> Size:
    """As the last run found it, unless a file is newer. Else a guess, which decodes nothing."""
    stats = {file: file.stat() for file in files if file.is_file()}
    with suppress(OSError, ValueError, KeyError):
        plan = results / "work/shards.json"
        if plan.stat().st_mtime >= max((stat.st_ctime for stat in stats.values()), default=0):
            shards = json.loads(plan.read_bytes())["shards"].values()
            seconds = sum(shard["seconds"] for shard in shards)
            return Size(sum(len(shard["recordings"]) for shard in shards), seconds / 3600)
    if is_demo(corpus):
        return DEMO.get(corpus["format"], Size(0, 0))
    if not has_audio(corpus):  # a line of its longest table is about a recording
        return Size(max((file.read_bytes().count(b"\n") for file in stats), default=0), 0)
    audio = [file for file in stats if file.suffix.lower() in (*AUDIO_SUFFIXES, ".zip")]
    sample = audio[:: len(audio) // SAMPLE + 1]
    rate = sum(map(_seconds, sample)) / max(1, sum(stats[file].st_size for file in sample))
    return Size(len(audio), rate * sum(stats[file].st_size for file in audio) / 3600)


def _seconds(file: Path) -> float:
    import soundfile

    with suppress(OSError, soundfile.SoundFileError, zipfile.BadZipFile):
        if file.suffix.lower() != ".zip":
            return soundfile.info(file).duration
        with zipfile.ZipFile(file) as interview:  # DAIC-WOZ's: 16 bits at 16 kHz, half of it used
            members = interview.infolist()
        return sum(each.file_size for each in members if each.filename.endswith(".wav")) / 64_000
    return file.stat().st_size / BYTES_A_SECOND


@dataclass(frozen=True)
class Costs:
    audit: Mapping[str, Any]  # the config's sections
    nusd: Mapping[str, Any]
    sizes: Mapping[str, Size]  # by the wildcard `study`
    shards: int

    def seconds(self, rule: str, wildcards: Mapping[str, str]) -> float:
        study = wildcards.get("study", "nusd" if "nusd" in rule else "audit")
        recordings, hours = self.sizes.get(study, Size(0, 0))
        cost = RULES[rule][1] if rule in RULES else OTHER
        if rule == "extract_baseline":
            cost = EXTRACTING.get(wildcards.get("feature", ""), cost)
        if wildcards.get("extent") == "pieces":
            piece = self.audit["pieces"]["seconds"] / 3600
            recordings = min(recordings * self.audit["pieces"]["count"], hours / piece)
            hours = recordings * piece
        work = cost.per_recording * recordings + cost.per_hour * hours
        if rule == "nusd_train":  # it draws part of the corpus, and scores the dev set
            drawn = min(0.4 * hours, 1 if self.nusd["corpus"]["format"] == "daic-woz" else hours)
            work += self.nusd["epochs"] * EPOCH.get(wildcards["model"], 10) * (drawn + 0.07 * hours)
        elif stage_of(rule) == "Fitting classifiers":
            work += self._fitting(rule, wildcards.get("feature"))
        return START_UP + cost.fixed + work / (self.shards if rule in SHARDED else 1)

    def typical(self, rule: str) -> float:
        """The mean of a rule's jobs, since a real run names each job only when it starts."""
        features, kinds = {*self.audit["features"]} - {CLINICAL}, [dict[str, str]()]
        audited = [{"study": study} for study in self.sizes if study != "nusd"]
        if rule in ("encode", "extract_baseline"):
            names = [name for name in features if (name in BASELINES) != (rule == "encode")]
            kinds = [k | {"feature": n} for k in [*audited, {"extent": "pieces"}] for n in names]
        elif rule in SHARDED or rule == "read_corpus":
            kinds = audited if rule == "score_model" else [{"study": s} for s in self.sizes]
        elif rule == "audit_trials":
            kinds = [{"feature": cell.feature} for cell in design.cells(self.audit)]
        elif rule == "nusd_train":
            kinds = [{"model": name} for name in self.nusd["models"]]
        return fmean([self.seconds(rule, kind) for kind in kinds] or [START_UP])

    def _fitting(self, rule: str, feature: str | None) -> float:
        cells = design.cells(self.audit)
        folds, repeats = (self.audit["cross_validation"][key] for key in ("folds", "repeats"))
        outer = folds * repeats
        inner = folds + outer * ((folds - 1) / 2 if 5 <= folds <= 10 else 5)
        if rule == "audit_trials":
            return inner * sum(self._fit(name, feature) for name in self.audit["classifiers"])
        if rule == "selection_table":
            return sum(2 * self._fit("svm", name) for name, _ in {cell[:2] for cell in cells})
        fits = {  # one that is calibrated counts twice
            "audit_fit": len(cells),
            "cross_validate": 2 * outer,
            "perturbed_predictions": 2 * outer,
            "audit_cells": 2 * outer * max(1, len(design.named_audited_cells(self.audit))),
            "mitigate": 2 * outer * len(self.audit["mitigation"]["attributes"]),
        }
        return fits.get(rule, 2) * fmean([self._fit(c.classifier, c.feature) for c in cells] or [0])

    def _fit(self, classifier: str, feature: str | None) -> float:
        rows, settings = self.sizes["audit"].recordings, self.audit["classifier_settings"]
        rows *= 1 + len(augment.copies(self.audit))
        seconds = {
            "svm": 7e-8 * rows**2 * len(settings["svm"]["C"]) * len(settings["svm"]["gamma"]),
            "rf": (0.002 + 2.4e-5 * rows) * settings["rf"]["n_estimators"],
            "mlp": 7e-6 * rows * sum(settings["mlp"]["hidden_layer_sizes"]),
        }.get(classifier, 3e-4 * rows)
        return 0.03 + seconds * (0.4 if feature in BASELINES else 1)  # those have fewer columns
