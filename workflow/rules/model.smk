"""The target `model`: each study's headline, in a folder that `voxaudit score` takes."""

from snakemake.iocontainers import Wildcards

MODEL_FILES = {"facts": "model.json", "weights": "weights.safetensors", "card": "README.md"}


def save_call(wildcards):
    study = wildcards.study
    if study == "audit" and SUPPLIED_HEADLINE:
        return call("saved.audit:refuse_supplied", name=next(iter(AUDIT["models"])))
    common = {
        "label": LABELS[study],
        "cleaning": settings(study, *CLEANING_KEYS),
        "corpus": read("tables:read_json", study, "work/corpus.json"),
        "profile": planned(study, wildcards, "audio.profile:audio_profile"),
        "synthetic": is_made_up(CORPORA[study]),
        "problems": read("corpora.problems:read_problems", study, "problems.tsv"),
    }
    given = {
        "common_facts": call("saved.folder:common_facts", **common),
        "exact_model": section(study).get("exact_model", False),
        "adjusted_file": File(f"{RESULTS}/{study}/tables/adjusted.tsv"),
    }
    return planned(study, wildcards, f"saved.{study}:model_files", **given)


def saving_memory(wildcards, attempt):
    """An encoder is loaded, to measure the known signal."""
    features = encoders_in_use() if wildcards.study == "audit" else []
    encoders = (encoding_memory(Wildcards(fromdict={"feature": f, "study": "audit"}), attempt) for f in features)
    return max([need(2500, recordings=0.5)(wildcards, attempt), *encoders])


library_rule(
    "save_model",
    save_call,
    {name: f"{STUDY}/model/{file}" for name, file in MODEL_FILES.items()},
    "{study}/model",
    {"mem_mb": saving_memory, "runtime": need(10, recordings=0.01)},
    only={"study": one_of(STUDIES)},
)
