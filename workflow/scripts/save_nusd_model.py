from voxaudit.audio.profile import audio_profile
from voxaudit.audio.store import AudioStore, read_index
from voxaudit.corpora.problems import read_problems
from voxaudit.corpora.recordings import labelled, read_tested
from voxaudit.nusd.results import unbiased
from voxaudit.saved.folder import common_facts
from voxaudit.saved.judging import known_sounds
from voxaudit.saved.nusd import model_files
from voxaudit.tables import read_json
from voxaudit.tables.results import read_result, results_in
from voxaudit.workflow.job import job

with job(snakemake), results_in(snakemake.output) as results:
    given, params = snakemake.input, snakemake.params
    votes, corpus = read_result(given.votes), read_json(given.corpus)
    weights = [
        run | {"epoch": epoch, "path": path}
        for epoch, paths in (("selected", given.weights), ("last", given.last_weights))
        for run, path in zip(params.runs, paths, strict=True)
    ]
    audio, index = AudioStore(given.audio), read_index(given.audio)
    profile, problems = audio_profile(audio, index), read_problems(given.problems)
    everyone = labelled(read_tested(given), params.facts["label"])
    facts = common_facts(**params.facts, corpus=corpus, profile=profile, problems=problems)
    facts |= known_sounds(audio, index, everyone.set_index("recording")["truth"]) | params.aim
    results |= model_files(
        votes,
        unbiased(votes, params.reported),
        params.settings["keep"],
        weights,
        everyone,
        params.settings["segment_samples"],
        facts,
        given.adjusted,
    )
