with job(snakemake), results_in(snakemake.output) as results:
    given, sides = snakemake.input, []
    for corpus, kind, audio in zip(given.corpora, snakemake.params.kinds, (given.ours, given.theirs), strict=True):
        index = read_index(audio)
        decoded = {"index": index, "profile": audio_profile(AudioStore(audio), index)}
        sides.append(read_json(corpus) | kind | decoded)
    results |= {"shared": overlap(*sides).left_out, "differences": difference_table(*sides)}
