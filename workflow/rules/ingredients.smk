"""What a library function can ask for by a parameter's name, and the files that it then needs.

`voxaudit.workflow.calls` says how. Each study adds its own to `GIVEN`, `STEPS` and `OPTIONS`.
"""

from dataclasses import dataclass

from voxaudit import catalogue
from voxaudit.workflow.calls import File, call, files_of, loading, plan


@dataclass
class Step:
    """A table on the way to the results. Its file is in the study's folder."""

    file: str
    function: str
    takes: tuple = ()  # what the function's leading parameters get
    needs: dict | None = None  # resources. With any, a cluster gets it as a job.
    priority: int = 0
    state: str = ""  # it changes with any file of the user's that the function opens


GIVEN = {}  # for each study, a function from a job's wildcards to its settings and files by name
STEPS = {
    study: {
        "attributes": Step("work/attributes.parquet", "evaluation.ingredients:attributes"),
        "conditions": Step("conditions.tsv", "shortcuts.conditions:condition_table"),
    }
    for study in CORPORA
}
for study in STUDIES:
    STEPS[study]["run_settings"] = Step("settings.json", "evaluation.ingredients:run_settings")
OPTIONS = {""}  # the catalogue's options that the config asks for
ANALYSIS_NEEDS = {}  # for each study, the resources of its most demanding table


def read(function, study, file):
    return call(function, path=File(f"{RESULTS}/{study}/{file}"))


def keyed(pattern, keys):
    """Files, each with the keys that say what it is of."""
    return [{**key, "path": File(pattern.format(**key))} for key in keys]


def stacked(files):
    return call("tables.results:read_keyed", files=files)


def entries(study, kind=catalogue.Entry):
    """An external corpus can give whatever a table of predictions can."""
    source = catalogue.TABLE if study in EXTERNAL else study
    fitting = (e for e in catalogue.ENTRIES if isinstance(e, kind) and source in e.studies)
    return [entry for entry in fitting if entry.option in OPTIONS]


def entry_of(wildcards, kind):
    return {entry.name: entry for entry in entries(wildcards.study, kind)}[wildcards.name]


def names(kind, wanted):
    """A constraint on the wildcard `name`, to the entries that `wanted` accepts."""
    found = {entry.name for study in STUDIES for entry in entries(study, kind) if wanted(entry)}
    return {"name": one_of(sorted(found))}


def result_files(study):
    """All that the study's target makes."""
    files = [file for entry in entries(study) for file in catalogue.files(entry)]
    files += [step.file for name, step in STEPS[study].items() if name == "run_settings"]
    return [f"{RESULTS}/{study}/{file}" for file in files] + problem_files(study)[1:]


def reported(study):
    """What the report is made from."""
    files = {"files": result_files(study), "problems": problem_files(study)}
    return {"settings": config[study], "label": LABELS[study], "synthetic": is_synthetic(study), **files}


def shared_ingredients(study):
    def shards(pattern):
        return [*map(File, each_shard(study, pattern))]

    files = {entry.name: catalogue.files(entry)[0] for entry in entries(study, catalogue.Table)}
    files |= {name: step.file for name, step in STEPS[study].items()}
    files |= {"excluded": "excluded.tsv", "faults": "decoding_faults.tsv"}
    listed = read("corpora.recordings:read_recordings", study, "recordings.tsv")
    faults = File(f"{RESULTS}/{study}/decoding_faults.tsv")
    return {
        **{name: read("tables.results:read_result", study, file) for name, file in files.items()},
        "label": LABELS[study],
        "grouping": settings(study, "subgroups", "age_cutoff"),
        "primary": section(study).get("primary_contrast"),
        **settings(study, "age_cutoff", "specificity"),
        "confound_names": section(study).get("confounds"),
        "symptoms": section(study).get("symptoms", []),
        "severity_name": section(study).get("severity"),
        "prevalence": section(study).get("prevalence"),
        "denoised": section(study).get("denoise", False),
        "listed": listed,  # before decoding, which may leave some out
        "recordings": call("corpora.recordings:read_recordings", **listed["arguments"], faults=faults),
        "problems": read("corpora.problems:read_problems", study, "problems.tsv"),
        "audio_index": lambda: call("audio.store:read_index", stores=shards("audio/{shard}.tsv")),
        "audio": lambda: stored_audio(each_shard(study, "audio/{shard}.f32")),
        "measures": lambda: call(
            "shortcuts.models:read_measures", shards=shards("side_measures/{shard}.parquet")
        ),
    }


def planned(study, wildcards, function, takes=(), **more):
    given = shared_ingredients(study) | GIVEN[study](wildcards) | more
    own = "audit.external" if study in EXTERNAL else f"{study}.ingredients"
    return plan(function, given, [own, "evaluation.ingredients"], takes)


def inputs_of(planner):
    def inputs(wildcards):
        files = files_of(planner(wildcards))
        return list(dict.fromkeys(ancient(f) if Path(f).name == "shards.json" else f for f in files))

    return inputs


def stored_audio(stores):
    """Each store's index is an input too."""
    indexes = [File(store.removesuffix("f32") + "tsv") for store in stores]
    return loading(call("audio.store:AudioStore", stores=[*map(File, stores)]), indexes)


def sources_call(study):
    """Like `shard_plan_file`, it stays out of the job's record."""
    return call("corpora.shards:read_sources", plan=File(shard_plan_file(study)))


def step_call(study, step):
    return lambda wildcards: planned(study, wildcards, step.function, step.takes)


def evaluation_call(wildcards):
    return planned(wildcards.study, wildcards, catalogue.EVALUATE)


def table_call(wildcards):
    table = entry_of(wildcards, catalogue.Table)
    return planned(wildcards.study, wildcards, table.function, table.takes, name=table.title)


def drawing(study, entry):
    function, takes, words = catalogue.drawing(entry)
    return planned(study, {}, function, takes, **words)


def layout_call(wildcards):
    return drawing(wildcards.study, entry_of(wildcards, catalogue.Table))


def figure_call(wildcards):
    return drawing(wildcards.study, entry_of(wildcards, catalogue.Figure))


def withholding_rules(study):
    people = planned(study, {}, "publish.people:people_of", min_speakers=config["publish"]["min_speakers"])
    shared = planned(study, {}, "publish.withholding:shared_rules", people=people)
    own = {"audit": "publish.audit_rules:audit_rules", "nusd": "publish.withholding:nusd_rules"}
    return planned(study, {}, own[study], people=people, shared=shared) if study in own else shared


def control_calls(wildcards):
    """For each study, what `voxaudit.publish.control` needs."""
    return {
        study: {
            "rules": withholding_rules(study),
            "external": {name: withholding_rules(place) for place, name in EXTERNAL.items() if study == "audit"},
            "layouts": {e.name: drawing(study, e) for e in entries(study, catalogue.Table) if e.section},
            "figures": {e.name: drawing(study, e) for e in entries(study, catalogue.Figure)},
        }
        for study in STUDIES
        if config["publish"]["min_speakers"] > 1
    }


def table_title(wildcards):
    return catalogue.title(entry_of(wildcards, catalogue.Table))


def synthetic(wildcards):
    return is_synthetic(wildcards.study)


def analysis_need(resource):
    return lambda wildcards, attempt: ANALYSIS_NEEDS[wildcards.study][resource](wildcards, attempt)
