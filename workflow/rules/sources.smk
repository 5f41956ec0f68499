"""What the user brings: trained models, feature tables, other corpora, and changes to the audio.

Each ends in rows of predictions, which the one evaluation then takes.
"""

from voxaudit.corpora.formats import label_of
from voxaudit.user_models import sources as model_sources

OWN_ENVIRONMENTS = {"conda": DeploymentMethod.CONDA, "container": DeploymentMethod.APPTAINER}
# The audit's tables about the external corpora stack these tables of theirs.
THEIR_TABLES = ("flow", "overall", "adjusted", "gaps", "subgroups", "reliability", "confounds")
COLUMN_ROLES = configuration.column_roles(AUDIT)


def check_supplied(name, model):
    model_sources.check_model(name, model)
    named = [key for key in OWN_ENVIRONMENTS if key in model]
    if named and workflow.is_main_process and not DEPLOYED_BY & {*map(OWN_ENVIRONMENTS.get, named)}:
        option = "conda" if "conda" in named else "apptainer"
        raise InputError(
            f"config: audit.models.{name}: it has its own `{named[0]}`, which only a run with "
            f"`--sdm {option}` would use; add that option."
        )


for name, model in AUDIT["models"].items():
    or_exit(check_supplied, name, model)


wildcard_constraints:
    supplied=one_of(AUDIT["models"]),


def own_environment(key, default):
    """A model's own, where it names one. Snakemake would look for a file beside this one."""

    def environment(wildcards):
        named = AUDIT["models"][wildcards.supplied].get(key, default)
        return str(Path(named).absolute()) if Path(named).exists() else named

    return environment if any(key in model for model in AUDIT["models"].values()) else default


def environment_state(wildcards):
    named = [AUDIT["models"][wildcards.supplied].get(key, "") for key in OWN_ENVIRONMENTS]
    return [RECORDS.content(name) if Path(name).is_file() else name for name in named]


def description_call(wildcards):
    model = AUDIT["models"][wildcards.supplied]
    return call(
        "user_models.description:describe_model",
        name=wildcards.supplied,
        model={key: model[key] for key in ("source", "positive") if key in model},
        contents=[*map(RECORDS.content, model_sources.model_files(model))],
    )


def model_memory(wildcards, attempt):
    files = model_sources.model_files(AUDIT["models"][wildcards.supplied])
    facts = Path(SUPPLIED_FACTS.format(**wildcards))
    if facts.exists() and "folder" in load_json(facts):
        files = [*filter(Path.is_file, Path(load_json(facts)["folder"]).glob("*"))]
    weights = sum(file.stat().st_size for file in files)
    return need(4000 + 3 * weights / 1e6, longest=20)(wildcards, attempt)


def score_files(name, study="audit"):
    return [*map(File, each_shard(study, f"scored/{name}/{{shard}}.tsv"))]


def their_files(file):
    return {name: File(f"{RESULTS}/{place}/{file}") for place, name in EXTERNAL.items()}


def read_tables(names):
    return call(
        "audit.sources:read_tables",
        paths={name: TABLES[name] for name in names},
        roles={name: roles for name, roles in COLUMN_ROLES.items() if name in names},
        keep=AUDIT["keep_columns"],
        corpus=read("tables:read_json", "audit", "work/corpus.json"),
        listed=read("corpora.recordings:read_recordings", "audit", "recordings.tsv"),
        label=MAIN_LABEL,
    )


def source_ingredients(wildcards):
    """For the audit's own steps and tables."""
    first = next(iter(AUDIT["models"]), None)
    given = {
        "supplied_models": lambda: [
            {
                "name": name,
                "threshold": model.get("threshold"),
                "scores": score_files(name),
                "facts": File(SUPPLIED_FACTS.format(supplied=name)),
            }
            for name, model in AUDIT["models"].items()
        ],
        "feature_tables": TABLES,
        "tables": read_tables(TABLES),
        "column_roles": COLUMN_ROLES,
        "keep_columns": AUDIT["keep_columns"],
        "encoder_files": {n: File(ENCODER_AS_RUN.format(feature=n)) for n in encoders_in_use()},
        "corpus_name": "main",
        "main": None,
        "shared": None,
        "found": {
            EXTERNAL.get(place, "main"): {
                "corpus": File(f"{RESULTS}/{place}/work/corpus.json"),
                "excluded": File(f"{RESULTS}/{place}/excluded.tsv"),
            }
            for place in ["audit", *EXTERNAL]
        },
        "perturbed_fits": lambda: stacked(part_files("perturbed_fits")),
        "perturbed_features": lambda: {
            name: feature_files(from_audio(CANDIDATES), place) for place, name in PERTURBED.items()
        },
        "perturbed_scores": lambda: {n: score_files(first, place) for place, n in PERTURBED.items()},
        **{f"their_{name}": their_files(f"tables/{name}.tsv") for name in THEIR_TABLES},
        "their_differences": their_files("work/differences.tsv"),
    }
    if not AUDIT["models"]:
        given["supplied_rows"] = None
    if SUPPLIED_HEADLINE:
        table = partial(read, "tables.results:read_result", "audit")
        matched = {"headline_rows": table("headline.tsv"), "cohort": table("work/matched.tsv")}
        given |= {"choices": None, "matched_fits": call("audit.supplied:among", **matched)}
    return given


def corpus_side(study, wildcards, decoded=False, profiled=False):
    more = {"same_ids": CORPORA[study].get("same_ids")}
    if decoded:
        more["index"] = shared_ingredients(study)["audio_index"]()
    if profiled:
        more["profile"] = planned(study, wildcards, "audio.profile:audio_profile")
    corpus = read("tables:read_json", study, "work/corpus.json")
    return call("corpora.differences:side", corpus=corpus, form=CORPORA[study]["format"], **more)


def external_ingredients(place, wildcards):
    """An external corpus is judged by the config's subgroups and confounds, as far as it has them."""
    shared, side = shared_ingredients(place), partial(corpus_side, wildcards=wildcards)
    listed, in_both = shared["listed"], {"decoded": shared["recordings"], "shared": shared["shared"]}

    def tested():
        cohort = planned(place, wildcards, "audit.external:cohort")
        if SUPPLIED_HEADLINE:
            own = {"their_scores": score_files(next(iter(AUDIT["models"])), place)}
            return planned("audit", wildcards, "audit.supplied:external_rows", their_cohort=cohort, **own)
        own = {"their_features": features_of(CANDIDATES, place)}
        return planned("audit", wildcards, "audit.external:tested_rows", their_cohort=cohort, **own)

    return {
        "grouping": call("audit.external:usable_grouping", listed=listed, wanted=shared["grouping"]),
        "confound_names": call(
            "audit.external:usable_confounds",
            listed=listed,
            wanted=shared["confound_names"],
            label=LABELS[place],
        ),
        "primary": None,
        "severity_name": None,
        "corpus_name": EXTERNAL[place],
        "corpus": read("tables:read_json", place, "work/corpus.json"),
        "main": read("tables:read_json", "audit", "work/corpus.json"),
        "tables": {} if SUPPLIED_HEADLINE else read_tables(TABLES),
        "recordings": call("audit.external:unshared", **in_both),
        "excluded": call("audit.external:with_shared", unread=shared["excluded"], **in_both),
        "tested": tested,
        "ours": lambda: side("audit"),
        "theirs": lambda: side(place),
        "ours_decoded": lambda: side("audit", decoded=True),
        "theirs_decoded": lambda: side(place, decoded=True),
        "ours_profiled": lambda: side("audit", decoded=True, profiled=True),
        "theirs_profiled": lambda: side(place, decoded=True, profiled=True),
    }


for place in EXTERNAL:
    LABELS[place] = label_of(CORPORA[place])
    GIVEN[place] = partial(external_ingredients, place)
    STEPS[place] |= {
        "check": Step(
            "work/cohort_problems.tsv", "audit.sources:external_problems", priority=10, state=tables_state()
        ),
        "shared": Step("shared.tsv", "audit.external:shared_recordings", ("ours_decoded", "theirs_decoded")),
        "headline_rows": Step("headline.tsv", "audit.external:in_table", ("tested",), FITTING),
        "differences": Step(
            "work/differences.tsv", "corpora.differences:difference_table", ("ours_profiled", "theirs_profiled")
        ),
    }
