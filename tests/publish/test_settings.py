import copy

import pytest
import yaml

from voxaudit.publish.settings import public_config, public_profile
from voxaudit.workflow.config import load_schema, resolve_config
from workflows import ROOT

SCHEMA = load_schema(ROOT / "workflow" / "schemas")
HUB = "facebook/wav2vec2-base-960h"
PITT = {
    "format": "pitt",
    "transcripts": "/secret/transcripts",
    "media": "../secret",
    "metadata": "secret.xlsx",
    "cohort_lists": "C:\\secret\\lists.xlsx",
}


def audit_config(**audit):
    return resolve_config({"audit": {"corpus": PITT, **audit}}, SCHEMA)


def test_only_the_paths_change_and_the_config_stays_valid():
    nusd = {"corpus": {"format": "manifest", "path": "secret.csv", "label": "/ill"}}
    config = resolve_config({"audit": {"corpus": PITT}, "nusd": nusd}, SCHEMA)
    before = copy.deepcopy(config)
    public, removed = public_config(config, {"wav2vec2": {"name": HUB}})

    assert config == before
    assert "secret" not in yaml.safe_dump(public)
    assert resolve_config(public, SCHEMA) == public
    assert len(removed) == 5
    for name, value in removed.items():
        study, section, key = name.split(".")
        assert public[study][section][key] == f"EDIT_ME/{name}"
        public[study][section][key] = value
    assert public == config


@pytest.mark.parametrize("folder", ["/models/secret", "secret/model", "secret"])
@pytest.mark.parametrize("models", [{}, {"wav2vec2": {"name": "a local folder"}}])
def test_a_models_folder_goes_whether_or_not_it_was_used(folder, models):
    public, removed = public_config(audit_config(encoders={"wav2vec2": folder}), models)
    assert "secret" not in yaml.safe_dump(public)
    assert ("audit.encoders.wav2vec2" in removed) == bool(models)


def test_the_image_and_a_path_under_any_other_key_go():
    config = {**audit_config(), "container": "secret.sif", "cache": "/secret/cache"}
    assert "secret" not in yaml.safe_dump(public_config(config, {})[0])


def test_the_demo_needs_no_editing():
    demo = yaml.safe_load((ROOT / "config" / "config.yaml").read_text(encoding="utf-8"))
    config = resolve_config(demo, SCHEMA)
    assert public_config(config, {"wav2vec2": {"name": HUB}}) == (config, {})


def test_the_profile_loses_the_site():
    profile = {
        "executor": "slurm",
        "jobs": 50,
        "keep-going": True,
        "apptainer-args": "--bind /secret",
        "default-resources": {"slurm_account": 4711},
    }
    assert public_profile(profile) == {"executor": "slurm", "jobs": 50, "keep-going": True}
