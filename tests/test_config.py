import re

import pytest
import yaml

from voxaudit.audit.design import DEFAULT_AUDITED, check_design, named_audited_cells
from voxaudit.errors import InputError
from voxaudit.workflow.config import load_schema, resolve_config, section
from workflows import ROOT

SCHEMA = load_schema(ROOT / "workflow" / "schemas")
CORPUS = {"format": "manifest", "path": "m.csv", "label": "ill"}


def audit(**keys):
    study = resolve_config({"audit": {"corpus": CORPUS, **keys}}, SCHEMA)["audit"]
    check_design(study)
    return study


def test_omitted_keys_take_the_papers_values_but_split_by_speaker():
    papers = yaml.safe_load((ROOT / "config" / "papers.yaml").read_text())
    defaults = audit(replication=True)
    differing = {key for key, value in papers["audit"].items() if defaults.get(key) != value}
    assert differing == {"corpus", "denoise", "split_by", "subgroups", "audited", "features"}
    assert named_audited_cells(audit(audited=papers["audit"]["audited"])) == list(DEFAULT_AUDITED)
    assert (defaults["split_by"], papers["audit"]["split_by"]) == ("speaker", "recording")
    assert set(resolve_config(papers, SCHEMA)) >= {"audit", "nusd"}


@pytest.mark.parametrize(
    ("keys", "cells"),
    [
        ({}, [("wav2vec2", "8", "logistic")]),
        ({"features": ["egemaps", "mfcc"]}, [("egemaps", "all", "logistic")]),
        ({"features": ["egemaps", "mfcc"], "replication": True}, []),
    ],
)
def test_only_the_replication_audits_a_cell_that_results_chose(keys, cells):
    assert named_audited_cells(audit(**keys)) == cells


def test_a_number_that_yaml_reads_as_text_is_a_number():
    settings = yaml.safe_load("{svm: {gamma: [1e-3]}}")
    assert audit(classifier_settings=settings)["classifier_settings"]["svm"]["gamma"] == [0.001]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"age_cutof": 3}, "unknown key `audit.age_cutof`; did you mean `age_cutoff`"),
        ({"corpus": CORPUS | {"lable": "x"}}, "did you mean `label`"),
        ({"corpus": {"format": "pitt"}}, "the format pitt needs `transcripts`"),
        ({"corpus": CORPUS | {"media": "x"}}, "the format manifest takes no `media`"),
        ({"corpus": CORPUS | {"format": "daic-woz"}}, "audit.corpus.format: unknown name"),
        ({"encoders": {"mfcc": "org/model"}}, "the name `mfcc` is taken"),
        ({"layers": [13]}, "wav2vec2 has none of them"),
        ({"features": ["wav2vec2_fusion"], "layers": ["latent", 1]}, "give two numbers"),
        ({"mitigation": {"methods": ["threshold"]}}, "did you mean `thresholds`"),
        ({"features": ["wav2vec"]}, "did you mean `wav2vec2`"),
        ({"replication": "maybe"}, "audit.replication"),
        ({"seeds": [1, 1]}, "audit.seeds"),
        ({"audited": [{"feature": "wav2vec2", "layer": 13, "classifier": "svm"}]}, "not in the"),
        ({"primary_contrast": {"attribute": "sex", "metric": "uar"}}, "primary_contrast"),
    ],
)
def test_a_bad_config_says_what_to_change(keys, message):
    with pytest.raises(InputError, match=message):
        audit(**keys)


@pytest.mark.parametrize("folder", [".", "results/audit", "results/demo/x", "{a}", "<logs>"])
def test_a_results_folder_that_would_collide_is_refused(folder):
    with pytest.raises(InputError, match="cannot hold results"):
        resolve_config({"results": folder, "audit": {"corpus": CORPUS}}, SCHEMA)


def schema_keys(schema, prefix=""):
    for key, part in schema.get("properties", {}).items():
        yield f"{prefix}{key}", part
        yield from schema_keys(part, f"{prefix}{key}.")
    if isinstance(named := schema.get("additionalProperties"), dict) and "description" in named:
        yield f"{prefix}NAME", named
        if prefix != "audit.external.":  # its keys are those of `corpus`
            yield from schema_keys(named, f"{prefix}NAME.")


def test_the_reference_lists_every_key_with_its_default():
    reference = (ROOT / "config" / "README.md").read_text().partition("\n## ")[2]
    rows = dict(re.findall(r"^\| `([\w.]+)` \| (.*) \|$", reference, re.MULTILINE))
    keys = dict(schema_keys(SCHEMA))
    leaves = {key: keys[key] for key in keys if not any(k.startswith(f"{key}.") for k in keys)}
    assert rows.keys() == leaves.keys()
    for key, part in leaves.items():
        default, _, meaning = rows[key].partition("| ")
        assert yaml.safe_load(default.strip("` ")) == part.get("default"), key
        assert meaning == part["description"], key


def test_gender_is_one_label_however_it_is_spelled():
    assert audit(corpus=CORPUS | {"label": "Gender"})["corpus"]["label"] == "gender"


PITT = {"format": "pitt", "transcripts": "t", "media": "m", "metadata": "d.xlsx"}


@pytest.mark.parametrize(
    ("keys", "denoised"),
    [
        ({}, False),
        ({"denoise": True}, True),
        ({"corpus": {"format": "adress", "path": "a"}}, False),
        ({"corpus": PITT}, True),
        ({"corpus": PITT, "denoise": False}, False),
    ],
)
def test_only_the_papers_corpus_is_denoised_unasked_and_external_ones_follow(keys, denoised):
    config = {"audit": audit(external={"own": CORPUS, "pitt": PITT}, **keys)}
    places = ["audit", "audit/external/own", "audit/external/pitt", "audit/perturbed/codec"]
    assert [section(config, place)["denoise"] for place in places] == [denoised] * 4


PAPERS, ONE = ["svm", "rf", "mlp"], ["logistic"]


@pytest.mark.parametrize(
    ("keys", "replication", "classifiers"),
    [
        ({}, False, ONE),
        ({"dataset_configs": ["imbalanced", "matched"]}, False, ONE),
        ({"external": {"pitt": PITT}}, False, ONE),
        ({"corpus": PITT}, True, PAPERS),
        ({"corpus": {"format": "adress", "path": "a"}}, True, PAPERS),
        ({"corpus": {"format": "adresso", "path": "a"}}, True, PAPERS),
        ({"seeds": [0]}, True, PAPERS),
        ({"split_by": "speaker"}, True, PAPERS),
        ({"balance_seed": 0}, True, PAPERS),
        ({"dataset_configs": ["imbalanced", "balanced"]}, True, PAPERS),
        ({"dataset_configs": ["gender_balanced"]}, True, PAPERS),
        ({"replication": True}, True, PAPERS),
        ({"corpus": PITT, "replication": False}, False, ONE),
        ({"seeds": [0], "replication": False}, False, ONE),
        ({"classifiers": ["rf"]}, False, ["rf"]),
        ({"corpus": PITT, "classifiers": ONE}, True, ONE),
        ({"classifier_settings": {"svm": {"C": [1]}}}, False, [*ONE, "svm"]),
        ({"classifier_settings": {"logistic": {"C": [1]}}}, False, ONE),
        ({"audited": [{"feature": "mfcc", "classifier": "rf"}]}, False, [*ONE, "rf"]),
        # `--config` gives nested values as text.
        ({"replication": "true"}, True, PAPERS),
        ({"replication": "False"}, False, ONE),
        ({"corpus": PITT, "replication": "false"}, False, ONE),
        ({"seeds": ["0"]}, True, PAPERS),
    ],
)
def test_the_papers_grid_is_for_its_corpora_and_for_those_who_ask(keys, replication, classifiers):
    study = audit(**keys)
    assert (study["replication"], study["classifiers"]) == (replication, classifiers)
    # The archive's config spells out every default, `seeds` included.
    assert audit(**study) == study
