from voxaudit.audio.profile import audio_profile
from voxaudit.audio.store import AudioStore, read_index
from voxaudit.corpora.differences import difference_table
from voxaudit.corpora.overlap import overlap
from voxaudit.tables import read_json
from voxaudit.tables.results import results_in
from voxaudit.workflow.job import job

with job(snakemake), results_in(snakemake.output) as results:
    given, sides = snakemake.input, []
    for corpus, kind, audio in zip(
        given.corpora, snakemake.params.kinds, (given.ours, given.theirs), strict=True
    ):
        sides.append(read_json(corpus) | kind)
        if given.ours and given.theirs:
            index = read_index(audio)
            sides[-1] |= {"index": index, "profile": audio_profile(AudioStore(audio), index)}
    results |= {"shared": overlap(*sides).left_out, "differences": difference_table(*sides)}
