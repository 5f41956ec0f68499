from pathlib import Path

import pytest

from voxaudit.errors import InputError
from voxaudit.nusd import sweep
from voxaudit.workflow.config import load_schema, resolve_config

SCHEMA = load_schema(Path(__file__).parents[2] / "workflow" / "schemas")
MANIFEST = {"format": "manifest", "path": "m.csv", "label": "ill"}


def study(**keys):
    given = {"corpus": {"format": "daic-woz", "path": "daic"}, **keys}
    return resolve_config({"nusd": given}, SCHEMA)["nusd"]


@pytest.mark.parametrize(
    ("model", "setting", "lambdas"),
    [
        ("depaudionet", "usd", (3e-4, 3e-4)),
        ("depaudionet", "5", (2e-3, 4e-4)),
        ("ecapa", "usd", (3e-3, 3e-3)),
        ("ecapa", "5", (4e-5, 8e-6)),
    ],
)
def test_defaults_are_the_papers_runs(model, setting, lambdas):
    recipe = sweep.recipe(study(), model, setting, 1000)
    assert recipe["lambdas"] == pytest.approx(lambdas)
    assert (recipe["epochs"], recipe["segment_samples"]) == (100, 61_440)


def test_only_daic_woz_draws_468_segments():
    def drawn(**keys):
        return sweep.recipe(study(**keys), "ecapa", "baseline", 0)["segments_per_class"]

    assert (drawn(), drawn(corpus=MANIFEST), drawn(segments_per_class=50)) == (468, None, 50)


def test_one_lambda_can_be_changed_alone():
    changed = study(lambdas={"ecapa": {"usd": "1e-2"}})
    assert sweep.lambdas(changed, "ecapa", "usd") == (0.01, 0.01)
    assert sweep.lambdas(changed, "ecapa", "1") == (8e-6, 8e-6)


def test_the_mel_model_runs_as_a_baseline_only():
    assert sweep.sweep(study(models=["ecapa", "depaudionet_mel"], betas=[10, 0.5, 1.0])) == [
        ("depaudionet_mel", "baseline"),
        *[("ecapa", setting) for setting in ("baseline", "usd", "0.5", "1", "10")],
    ]


@pytest.mark.parametrize(
    ("keys", "beta"),
    [
        ({}, ["5"]),
        ({"report_beta": 0.2}, ["0.2"]),
        ({"betas": [1, 10]}, ["10"]),
        ({"betas": []}, []),
    ],
)
def test_the_reported_beta(keys, beta):
    assert sweep.reported_settings(study(**keys)) == ["baseline", "usd", *beta]


def test_the_control_never_has_the_probes_own_seed():
    assert sweep.control_seeds(study(seeds=[3, 1, 2])) == [1, 2, 3]
    assert sweep.control_seeds(study(seeds=[3])) == [4]


def test_an_unknown_model_names_the_nearest():
    with pytest.raises(InputError, match="did you mean `ecapa`"):
        sweep.check_sweep(study(models=["ecappa"]))


def test_a_variant_is_one_more_setting_of_its_model():
    variants = {"early": {"model": "ecapa", "lambda": "1e-2", "blocks": {"stem": 1}}}
    changed = study(variants=variants, betas=[5])
    sweep.check_sweep(changed)
    assert [pair for pair in sweep.sweep(changed) if "early" in pair] == [("ecapa", "early")]
    recipe = sweep.recipe(changed, "ecapa", "early", 0)
    assert [recipe[key] for key in ("lambdas", "blocks", "objective")] == [
        *((0.01, 0.01), {"stem": 1}, "adversary")
    ]


@pytest.mark.parametrize(
    ("variant", "message"),
    [
        ({"blocks": {"stemm": 1}}, "did you mean `stem`"),
        ({"objective": "equalize", "lambda": 1}, "did you mean `equalise`"),
        ({"model": "depaudionet_mel", "lambda": 1}, "a raw-audio model"),
        ({}, "it is the baseline"),
    ],
)
def test_a_bad_variant_says_what_to_change(variant, message):
    with pytest.raises(InputError, match=message):
        sweep.check_sweep(study(variants={"mine": {"model": "ecapa"} | variant}))
