"""The software that each rule runs in, and what a job there sees of the host."""

import hashlib
import shlex
import shutil
from contextlib import suppress

from snakemake.settings.types import DeploymentMethod

from voxaudit.digests import content_digest
from voxaudit.workflow import deployment, isolation

DEPLOYED_BY = workflow.deployment_settings.deployment_method
SCRIPTS = WORKFLOW / "scripts"
ENVIRONMENT = str(WORKFLOW / "envs" / "voxaudit.yaml")
IMAGE_NAME = deployment.image_name(WORKFLOW / "envs")
IMAGE = config.get("container", IMAGE_NAME)
OWN_ENVIRONMENTS = {"conda": DeploymentMethod.CONDA, "container": DeploymentMethod.APPTAINER}
# What stands for the packages' versions, where the jobs do not use this Python's.
SOFTWARE = None
if DeploymentMethod.APPTAINER in DEPLOYED_BY:
    SOFTWARE = IMAGE
elif DeploymentMethod.CONDA in DEPLOYED_BY:
    SOFTWARE = content_digest(ENVIRONMENT)


def find_image():
    """The configured image; else the default, in the working directory or beside the workflow."""
    if DeploymentMethod.CONDA in DEPLOYED_BY:
        raise InputError("--sdm: the image holds every package and no conda; give only one method.")
    if "://" in IMAGE or Path(IMAGE).exists():
        return IMAGE
    if "container" not in config and (WORKFLOW.parent / IMAGE).exists():
        return str(WORKFLOW.parent / IMAGE)
    build = shlex.join(["bash", str(WORKFLOW / "envs" / "build_image.sh"), IMAGE_NAME])
    raise InputError(
        f"{IMAGE}: no such image; build it with `{build}`, or give its path as `container` in "
        "the config."
    )


def host_paths():
    """All that a rule may open outside the working directory, but for the model cache."""
    from voxaudit.corpora.files import PATH_KEYS

    results, logs = (Path(workflow.pathvars.get(name)) for name in ("results", "logs"))
    paths = [WORKFLOW.parent, *workflow.overwrite_configfiles]
    paths += deployment.output_paths(results, logs, Path(configuration.DEMO_FOLDER).parent)
    for study, corpus in CORPORA.items():
        paths += [corpus[key] for key in PATH_KEYS if corpus.get(key)] + files_of_corpus(study)
        paths += section(study).get("feature_tables", {}).values()
        for model in map(Path, section(study).get("encoders", {}).values()):
            paths += [model, *model.glob("*")]
    paths += [file for model in AUDIT["models"].values() for file in model_sources.model_files(model)]
    return map(Path, paths)


def require_own_environment(name, model):
    named = [key for key in OWN_ENVIRONMENTS if key in model]
    if named and workflow.is_main_process and not DEPLOYED_BY & {*map(OWN_ENVIRONMENTS.get, named)}:
        option = "conda" if "conda" in named else "apptainer"
        raise InputError(
            f"config: audit.models.{name}: it has its own `{named[0]}`, which only a run with "
            f"`--sdm {option}` would use; add that option."
        )


def own_environment(key, default):
    """A supplied model's own, where it names one. Snakemake would look for a file beside this one."""

    def environment(wildcards):
        named = AUDIT["models"][wildcards.supplied].get(key, default)
        return str(Path(named).absolute()) if Path(named).exists() else named

    return environment if any(key in model for model in AUDIT["models"].values()) else default


def environment_state(wildcards):
    """An image's first megabyte holds its ID and the time of its build."""

    def state(name):
        if not Path(name).is_file():
            return name
        with Path(name).open("rb") as file:
            return hashlib.sha256(file.read(2**20)).hexdigest()

    return {key: state(AUDIT["models"][wildcards.supplied].get(key, "")) for key in OWN_ENVIRONMENTS}


def restore_models():
    """Fetch what the cache has lost, here, since the jobs may have no network.

    No rule does it, or every shard would be checked again. A job that needs the model says why
    this failed.
    """
    named = {f"models/{name}": AUDIT["encoders"][name] for name in ENCODERS}
    named |= {f"supplied/{name}": model["source"] for name, model in AUDIT["models"].items()}
    for file, model in named.items():
        if (fetched := stored_json(f"audit/work/{file}.json")).get("name") == model:
            from voxaudit.features.fetch import model_folder

            with suppress(InputError):
                model_folder(fetched)


def restore_variables():
    """The conda environments are built by now. Snakemake may need the host's values on a node."""
    for name, value in HOSTS_OWN.items():
        if value is None:
            del os.environ[name]
        else:
            os.environ[name] = value


for name, model in AUDIT["models"].items():
    or_exit(require_own_environment, name, model)

if DeploymentMethod.APPTAINER in DEPLOYED_BY:
    IMAGE = or_exit(find_image)
    RUNTIME = "APPTAINER" if shutil.which("apptainer") else "SINGULARITY"
    # A SLURM job inherits the mounts. It reads this file again on its node, which may have a GPU.
    if workflow.is_main_process:
        os.environ.update(deployment.container_variables(host_paths(), SCRIPTS, RUNTIME))
    if deployment.has_nvidia_driver():
        os.environ.setdefault(f"{RUNTIME}_NV", "1")

HOSTS_OWN = {}
# The shell's prefix belongs to the workflow that uses ours as a module.
if DeploymentMethod.CONDA in DEPLOYED_BY and workflow.modifier.is_main_snakefile():
    shell.prefix(isolation.conda_prefix(SCRIPTS, os.environ).replace("{", "{{").replace("}", "}}"))
    os.environ.update(isolation.NO_HOST_PYTHON)
    if workflow.is_main_process:
        HOSTS_OWN = {name: os.environ.get(name) for name in isolation.WHILE_BUILDING}
        os.environ.update(isolation.WHILE_BUILDING)


container: IMAGE
