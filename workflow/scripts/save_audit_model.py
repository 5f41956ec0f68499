from pathlib import Path

from voxaudit.audio.profile import audio_profile
from voxaudit.audio.store import AudioStore, read_index
from voxaudit.audit.validation import final_procedure
from voxaudit.corpora.problems import read_problems
from voxaudit.features.stored import Features
from voxaudit.saved.audit import model_files
from voxaudit.saved.folder import common_facts
from voxaudit.saved.judging import known_sounds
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
    profile, sounds = {}, {}
    if given.audio:
        audio, index = AudioStore(given.audio), read_index(given.audio)
        profile = audio_profile(audio, index)
        sounds = known_sounds(
            audio, index, everyone.set_index("recording")["truth"], params.augment
        )
    problems = read_problems(given.problems)
    facts = common_facts(**params.facts, corpus=corpus, profile=profile, problems=problems) | sounds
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
