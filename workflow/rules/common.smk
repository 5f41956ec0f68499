"""The functions that give the rules their inputs and params."""

from voxaudit.corpora.formats import label_of

CLEANING = ("denoise", "denoise_strength", "normalise")


def headline_file(ending, plain=""):
    return f"<results>/audit/{plain}work/validated/{MAIN_TASK}/imbalanced/{HEADLINE}.{ending}"


HEADLINE_ROWS, HEADLINE_CHOICES = headline_file("tsv"), headline_file("choices.tsv")
EVERYONE = f"<results>/audit/work/members/{MAIN_TASK}/imbalanced.tsv"
FIRST_MODELS_FACTS = [f"<results>/audit/work/supplied/{name}.json" for name in AUDIT["models"]][:1]


def only_if(condition, files):
    return files if condition else []


# Settings. Snakemake compares a job's params as a set of values, without their names, so it would
# miss a switch that takes another switch's value. These give each value with its name.


def section(study):
    """A study's section of the config, with an external corpus in place of its own."""
    return configuration.section({"audit": AUDIT, "nusd": NUSD}, study)


def settings(study, *keys):
    return {key: section(study)[key] for key in keys if key in section(study)}


def settings_by_study(*keys):
    return lambda wildcards: settings(wildcards.study, *keys)


def judged_by(study):
    """What the evaluation goes by. An external corpus has no primary contrast or severity."""
    given, is_own = section(study), study not in EXTERNAL
    return {
        "label": label_of(given["corpus"]),
        "diagnosis": diagnosis_of(given["corpus"]),
        **settings(study, "subgroups", "age_cutoff"),
        "primary": given.get("primary_contrast") if is_own else None,
        "confounds": given.get("confounds"),
        "symptoms": given.get("symptoms", []),
        "severity": given.get("severity") if is_own else None,
        "prevalence": given.get("prevalence"),
    }


def diagnosis_of(corpus):
    """The label that says who is a patient, beside a score."""
    return corpus.get("label") if is_scored(corpus) else None


def judged_by_study(wildcards):
    return judged_by(wildcards.study)


def words(study):
    """What the tables and figures say of the run."""
    judged = judged_by(study)
    named = {key: judged[key] for key in ("label", "prevalence")}
    named |= {"severity_name": judged["severity"], "task": MAIN_TASK}
    return named | {"pitt": section(study)["corpus"]["format"] == "pitt"}


def corpus_keys():
    """Those that give the audit's tasks, without the corpus's place."""
    return {key: AUDIT["corpus"][key] for key in ("format", "label", "target") if key in AUDIT["corpus"]}


def plan_settings():
    return {
        "corpus": corpus_keys(),
        "hold_out": AUDIT["cross_validation"].get("hold_out"),
        **settings("audit", "replication", "dataset_configs", "split_by", "mitigation"),
        **settings("audit", "subgroups", "age_cutoff", "primary_contrast"),
        **settings("audit", "confounds", "symptoms", "severity"),
    }


def fitting(cells):
    """The settings of these cells' classifiers, and of the folds."""
    names = dict.fromkeys(cell.classifier for cell in cells)
    return {
        "classifiers": {name: AUDIT["classifier_settings"].get(name, {}) for name in names},
        "folding": {key: AUDIT["cross_validation"][key] for key in ("folds", "repeats", "seed")},
    }


def is_made_up(study):
    return CORPORA[study].get("synthetic", False) or configuration.is_demo(CORPORA[study])


def is_synthetic(study):
    """The audit's tables hold its external corpora's results too."""
    return any(is_made_up(place) for place in CORPORA if Path(place).parts[0] == Path(study).parts[0])


def synthetic(wildcards):
    return is_synthetic(wildcards.study)


def excludes_bad_recordings(wildcards):
    default = config["on_bad_recording"]
    return section(wildcards.study).get("on_bad_recording", default) == "exclude"


def reported_studies():
    return {
        study: {"settings": config[study], "label": judged_by(study)["label"], "synthetic": is_synthetic(study)}
        for study in STUDIES
    }


# Corpora and audio


def demo_corpus(study):
    corpus = CORPORA[study]
    return only_if(configuration.is_demo(corpus), [f"{configuration.DEMO_FOLDER}/{corpus['format']}"])


def corpus_of(study):
    return "audit" if study in CHANGES | COPIES else study


def shard_plan(wildcards):
    return f"<results>/{corpus_of(wildcards.study)}/work/shards.json"


def known_columns(wildcards):
    return only_if(wildcards.study == "audit", "<results>/audit/work/columns_known")


def shared_recordings(wildcards):
    return only_if(wildcards.study in EXTERNAL, f"<results>/{wildcards.study}/shared.tsv")


def all_audio(study):
    """Each shard's samples, index and digest."""
    return expand(rules.prepare_audio.output, study=study, shard=only_if(study not in WITHOUT_AUDIO, SHARDS))


def side_measures(wildcards):
    shards = only_if(wildcards.study not in WITHOUT_AUDIO, SHARDS)
    return expand(rules.side_measures.output, study=wildcards.study, shard=shards)


def change_of_study(wildcards):
    return (CHANGES | COPIES).get(wildcards.study)


def audio_as_recorded(wildcards):
    """A supplied model hears the recording as it came. If the audit cleans it, that takes a copy."""
    cleaned = any(settings(wildcards.study, "denoise", "normalise").values())
    maker = rules.prepare_audio_as_recorded if cleaned else rules.prepare_audio
    return expand(maker.output, study=wildcards.study, shard=wildcards.shard)


def table_settings():
    given = {"paths": AUDIT["feature_tables"], "keep": AUDIT["keep_columns"]}
    return {**given, "label": label_of(AUDIT["corpus"])}


def corpus_kinds(wildcards):
    """Of the main corpus and of an external one."""
    both = AUDIT["corpus"], AUDIT["external"][wildcards.external]
    return [{"format": corpus["format"], "same_ids": corpus.get("same_ids")} for corpus in both]


# Features


def feature_shards(study, feature, extent):
    folder = "extracted" if feature in BASELINES else "encoded"
    return [f"<results>/{study}/work/{folder}/{extent}/{feature}/{shard}.npz" for shard in SHARDS]


def feature_files(cells, study="audit"):
    pairs = dict.fromkeys(cell[:2] for cell in cells)
    return [f"<results>/{study}/features/{feature}/{layer}.parquet" for feature, layer in pairs]


def fused_layers(wildcards):
    layers = design.fused_layers(AUDIT, wildcards.encoder)
    return feature_files([(wildcards.encoder, layer) for layer in layers], wildcards.study)


def from_audio(cells):
    return [cell for cell in cells if cell.feature not in AUDIT["feature_tables"]]


def from_tables(cells):
    return [cell for cell in cells if cell.feature in AUDIT["feature_tables"]]


def fusions(cells):
    return [cell for cell in cells if cell.feature in FUSIONS]


def piece_shards(cells):
    features = dict.fromkeys(cell.feature.removesuffix(FUSION) for cell in from_audio(cells))
    return [file for feature in features for file in feature_shards("audit", feature, "pieces")]


def pieces(wildcards):
    return AUDIT["pieces"] if wildcards.extent == "pieces" else None


def score_files(models, study="audit"):
    pattern = "<results>/{study}/work/scored/{supplied}/{shard}.tsv"
    return expand(pattern, study=study, supplied=models, shard=SHARDS)


def thresholds():
    return {name: model.get("threshold") for name, model in AUDIT["models"].items()}


# Cross-validation


def fitted_on(plain=False):
    """The folder of the features that a fit gets: with any degraded copies, unless it is `plain`."""
    return "audit/augmented" if COPIES and not plain else "audit"


def candidates(among):
    """The cells that a fold chooses `among`: the `named` one, all, or `only_` one feature's."""
    if among == "named":
        return AUDITED[:1]
    return [cell for cell in CELLS if among in ("nested", f"only_{cell.feature}")]


def trial_files(wildcards):
    """None, where there is nothing to choose."""
    cells, folder = candidates(wildcards.among), f"{wildcards.task}/{wildcards.dataset_config}"
    pairs = dict.fromkeys(cell[:2] for cell in only_if(len(cells) > 1, cells))
    return [f"<results>/audit/{wildcards.plain}work/trials/{folder}/{f}/{layer}.parquet" for f, layer in pairs]


def headline_inputs(study):
    """What the headline scores a folder's recordings by: features, or a supplied model's scores."""
    if not TRAINED:
        return score_files([*AUDIT["models"]][:1], study)
    cells = candidates(HEADLINE)
    return feature_files(from_audio(cells) if study in CHANGES else cells, study)


def headline_settings():
    return {
        **fitting(candidates(HEADLINE)),
        **settings("audit", "specificity"),
        "nested": HEADLINE == "nested",
        "thresholds": {} if TRAINED else dict([*thresholds().items()][:1]),
    }


def trained_choices(wildcards):
    if not TRAINED:
        sys.exit(
            f"voxaudit: the headline is your own model {next(iter(AUDIT['models']))}, which voxaudit "
            "does not train, so there is none to save; name a cell with `audited`, or remove `models`."
        )
    return HEADLINE_CHOICES


def model_facts(study):
    given = {"cleaning": settings(study, *CLEANING), "synthetic": is_made_up(study)}
    return {"label": label_of(CORPORA[study]), **given}


def grid_files():
    return [
        f"<results>/audit/predictions/{task}/{cohort}/{'/'.join(cell)}/{seed}.tsv"
        for task, cohort in GRID_COHORTS
        for cell in CELLS
        for seed in design.seeds(AUDIT)
    ]


def attacked_cells():
    """Those that may turn out to be audited, or to be the headline's."""
    return AUDITED if AUDITED and HEADLINE != "nested" else CELLS


def mitigated_rows(wildcards):
    """The first audited cell's, or the nested choice's."""
    return "<results>/audit/" + ("headline.tsv" if wildcards.of else "cross_validation.tsv")


# NUSD


def runs(control=False):
    """Each run's model, setting and seed; with `control`, the reseeded baselines too."""
    chosen = [(model, setting, NUSD["seeds"]) for model, setting in sweep.sweep(NUSD)]
    if control:
        chosen += [(model, sweep.RESEEDED, sweep.control_seeds(NUSD)) for model in NUSD["models"]]
    return [{"model": m, "setting": s, "seed": seed} for m, s, seeds in chosen for seed in seeds]


def run_file(run, name):
    beta = sweep.BASELINE if run["setting"] == sweep.RESEEDED else run["setting"]
    return f"<results>/nusd/runs/{run['model']}/{beta}/{run['seed']}/{name}"


def run_files(runs, name):
    return [run_file(run, name) for run in runs]


def checkpoint_file(wildcards):
    return str(results_folder() / "nusd/work/checkpoints/{model}/{beta}/{seed}.safetensors".format(**wildcards))


def at_each_epoch(runs):
    return [run | {"epoch": epoch} for run in runs for epoch in EPOCH_FILES]


# With several seeds the control reuses the baseline's runs, and has no score of its own.
VOTES = at_each_epoch(runs(control=len(NUSD["seeds"]) == 1))
ENSEMBLES = list(dict.fromkeys((run["model"], run["setting"], run["epoch"]) for run in VOTES))


def people_files(wildcards):
    """People's own rows, by which the archive decides what to withhold."""
    names = ["recordings.tsv", "decoding_faults.tsv", "conditions.tsv", "work/audio_index.parquet"]
    names += [f"work/{name}.parquet" for name in ("predictions", "headline", "by_recording")]
    files = [f"{place}/{name}" for place in CORPORA for name in names]
    files += [f"{place}/shared.tsv" for place in EXTERNAL]
    if "audit" in config:
        grid = ("grid_predictions", "audited_rows", "attributes")
        files += ["audit/cohorts.tsv", *only_if(AUDIT["replication"], [f"audit/work/{n}.parquet" for n in grid])]
    return [f"<results>/{file}" for file in files]
