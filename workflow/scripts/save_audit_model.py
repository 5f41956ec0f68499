from pathlib import Path

from voxaudit.audio.profile import audio_profile
from voxaudit.audio.store import AudioStore, read_index
from voxaudit.audit.validation import final_procedure
from voxaudit.corpora.problems import read_problems
from voxaudit.features.stored import Features
from voxaudit.saved.audit import model_files
from voxaudit.saved.folder import common_facts
from voxaudit.tables import read_json
from voxaudit.tables.results import read_result, results_in
from voxaudit.workflow.job import job

with job(snakemake), results_in(snakemake.output) as results:
    given, params, settings = snakemake.input, snakemake.params, snakemake.params.headline
    features, everyone, corpus = (
        Features(given.features),
        read_result(given.members),
        read_json(given.corpus),
    )
    fitting = settings["classifiers"], settings["specificity"], settings["nested"]
    profile = audio_profile(AudioStore(given.audio), read_index(given.audio))
    results |= model_files(
        final_procedure(read_result(given.choices), features, everyone, *fitting),
        features,
        everyone,
        {Path(path).stem: path for path in given.encoders},
        settings["specificity"],
        common_facts(
            **params.facts, corpus=corpus, profile=profile, problems=read_problems(given.problems)
        )
        | {"augment": params.augment},
        read_result(given.overall),
        given.adjusted,
        corpus,
        params.exact_model,
    )
