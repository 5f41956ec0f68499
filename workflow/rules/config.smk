"""The config, checked and with its defaults, and what follows from it."""

import os
import re
import sys
from pathlib import Path

# Snakemake puts the scripts' folder last on the path, behind any installed voxaudit. The copy
# beside the rules must win, or an unpacked archive would run other code than its own.
BESIDE = Path(str(workflow.current_basedir)).absolute().with_name("scripts")
if (BESIDE / "voxaudit").is_dir():
    sys.path.insert(0, str(BESIDE))
    search_path = [str(BESIDE), *os.environ.get("PYTHONPATH", "").split(os.pathsep)]
    os.environ.update(PYTHONPATH=os.pathsep.join(filter(None, dict.fromkeys(search_path))))

from voxaudit.audit import augment, design
from voxaudit.audit.names import MITIGATIONS
from voxaudit.corpora.formats import has_audio, is_scored
from voxaudit.errors import InputError
from voxaudit.features.names import BASELINES, FUSION
from voxaudit.nusd import sweep
from voxaudit.nusd.catalogue import EPOCH_FILES, MODELS
from voxaudit.user_models import sources as model_sources
from voxaudit.workflow import config as configuration
from voxaudit.workflow.sources import project_root

WORKFLOW = project_root() / "workflow"

# A file given with --configfile replaces the demo's config instead of being merged into it.
if not workflow.overwrite_configfiles:
    own_config = Path("config/config.yaml")

    configfile: own_config if own_config.exists() else WORKFLOW.parent / own_config


def or_exit(function, *arguments):
    """Call a function that checks the config, and end with its message alone if it objects."""
    try:
        return function(*arguments)
    except InputError as error:
        sys.exit(f"voxaudit: {error}")


def one_of(names):
    """A wildcard's constraint. With no names it matches nothing."""
    return "|".join(map(re.escape, names)) or "(?!)"


SCHEMA = configuration.load_schema(WORKFLOW / "schemas")
config.update(or_exit(configuration.resolve_config, config, SCHEMA))
STUDIES = [study for study in configuration.STUDIES if study in config]
AUDIT = configuration.study_or_stand_in(config, "audit", SCHEMA)
NUSD = configuration.study_or_stand_in(config, "nusd", SCHEMA)
or_exit(augment.check_augment, AUDIT)
or_exit(design.check_design, AUDIT)
or_exit(sweep.check_sweep, NUSD)
for name, model in AUDIT["models"].items():
    or_exit(model_sources.check_model, name, model)

# The wildcard `study` is a folder with audio of its own: a study's, or one of these in the audit's.
CORPORA = configuration.corpora(config)
EXTERNAL = [place for place in CORPORA if place not in STUDIES]
WITHOUT_AUDIO = [place for place, corpus in CORPORA.items() if not has_audio(corpus)]
HAS_AUDIO = has_audio(AUDIT["corpus"])
CHANGES = {configuration.PERTURBED + n: change for n, change in design.perturbations(AUDIT).items()}
COPIES = augment.copies(AUDIT)
# The corpora whose outcome is a score, and those whose outcome is a label.
SCORED = is_scored(AUDIT["corpus"])
WITH_SCORES = [place for place, corpus in CORPORA.items() if is_scored(corpus)]
WITH_LABELS = [place for place in CORPORA if place not in WITH_SCORES]
SHARDS = range(config["shards"])

# A cell is one feature and layer with one classifier.
CELLS = design.cells(AUDIT)
AUDITED = design.named_audited_cells(AUDIT)  # with none, the grid's best cell is audited
HEADLINE = design.headline_kind(AUDIT)  # `nested`, `named` or `supplied`
TRAINED = HEADLINE != "supplied"
TASKS = design.tasks(AUDIT["corpus"])
MAIN_TASK = next(iter(TASKS))
# The tasks whose best cell a table prints as a result.
REPORTED_TASKS = [task for task in TASKS if task != design.CROSS_CONDITION_TASK]
GRID_COHORTS = design.grid_cohorts(AUDIT)
FUSIONS = [name for name in AUDIT["features"] if name.endswith(FUSION)]
ENCODERS = [
    name
    for name in dict.fromkeys(name.removesuffix(FUSION) for name in AUDIT["features"])
    if name in AUDIT["encoders"] and "audit" in config
]
HAS_BASELINE = HAS_AUDIO and configuration.is_users(AUDIT["corpus"])
BASELINE_EXTERNAL = [place for place in EXTERNAL if HAS_BASELINE and place not in WITHOUT_AUDIO]
MATCHING = design.MATCHED in AUDIT["dataset_configs"]
MITIGATING = bool(AUDIT["mitigation"]["methods"])
# Single cells are cross-validated beside the nested choice only where something needs them.
AUDITS_CELLS = AUDIT["replication"] or MITIGATING or HEADLINE != "nested"


pathvars:
    results=config["results"],
    logs="logs" if config["results"] == "results" else f"{config['results']}/logs",


wildcard_constraints:
    study=one_of([*CORPORA, *CHANGES, *COPIES]),
    plain="plain/|",
    external=one_of(AUDIT["external"]),
    shard=r"\d+",
    extent="whole|pieces",
    feature=one_of(design.feature_names(AUDIT)),
    layer=r"all|latent|\d+",
    task=one_of(TASKS),
    dataset_config="imbalanced|balanced|gender_balanced|matched",
    seed=r"0|[1-9]\d*",
    method=one_of(MITIGATIONS),
    supplied=one_of(AUDIT["models"]),
    model=one_of(MODELS),
    beta="|".join([r"baseline|usd|\d[\d.e+-]*", *NUSD["variants"]]),
