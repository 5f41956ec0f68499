from voxaudit.corpora.formats import label_of
from voxaudit.corpora.inspection import corpus_record, read_corpus, with_split
from voxaudit.corpora.problems import describe, is_acceptable, summarise, write_problems
from voxaudit.progress import log
from voxaudit.tables import write_json
from voxaudit.workflow.job import job

with job(snakemake):
    study, described = snakemake.wildcards.study, snakemake.params.settings["corpus"]
    corpus, digests = read_corpus(snakemake.params.settings, snakemake.threads)
    if study == "nusd":
        corpus = with_split(corpus, label_of(described))
    write_json(corpus_record(corpus, digests, described), snakemake.output.corpus)
    write_problems(corpus.problems, snakemake.output.problems)

    summary = summarise(study, len(corpus.recordings), corpus.problems)
    if is_acceptable(len(corpus.recordings), corpus.problems, exclude=snakemake.params.exclude):
        log.warning("%s.%s", summary, " `check` lists them." * bool(corpus.problems))
    else:
        log.warning("%s\n%s", describe(study, corpus.problems), summary)
