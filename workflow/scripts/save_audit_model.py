from pathlib import Path

from voxaudit.audio.profile import audio_profile
from voxaudit.audio.store import AudioStore, read_index
from voxaudit.audit.validation import final_procedure
from voxaudit.corpora.problems import read_problems
from voxaudit.features.stored import Features
from voxaudit.saved.folder import common_facts
from voxaudit.saved.listing import naming_facts
from voxaudit.saved.saving import model_files, sound_facts
from voxaudit.tables import read_json, read_table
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
    profile, sounds = {}, {}
    if given.audio:
        audio, index = AudioStore(given.audio), read_index(given.audio)
        profile = audio_profile(audio, index)
        sounds = sound_facts(audio, index, everyone, params.augment)
    problems = read_problems(given.problems)
    facts = common_facts(**params.facts, corpus=corpus, profile=profile, problems=problems) | sounds
    facts |= naming_facts(params.naming, read_table(given.recordings, text=True), everyone)
    results |= model_files(
        final_procedure(read_result(given.choices), features, everyone, *fitting),
        features,
        everyone,
        {Path(path).stem: path for path in given.encoders},
        settings["specificity"],
        facts,
        read_result(given.overall),
        given.adjusted,
        corpus,
        params.exact_model,
    )
