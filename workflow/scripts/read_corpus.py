from dataclasses import asdict

from voxaudit.corpora.formats import has_audio, is_scored, label_of
from voxaudit.corpora.inspection import read_corpus, with_split
from voxaudit.corpora.problems import describe, is_acceptable, summarise, write_problems
from voxaudit.progress import log
from voxaudit.tables import write_json
from voxaudit.workflow.job import job

with job(snakemake):
    study, described = snakemake.wildcards.study, snakemake.params.settings["corpus"]
    corpus, digests = read_corpus(snakemake.params.settings, snakemake.threads)
    if study == "nusd":
        corpus = with_split(corpus, label_of(described))
    table = corpus.recordings.astype(object).where(corpus.recordings.notna(), None)
    audio = {
        name: {"source": asdict(corpus.sources[name]), "digest": digests[name], "seconds": seconds}
        for name, seconds in zip(table["recording"], table.get("seconds", []), strict=True)
        if has_audio(described)
    }
    found = {
        "recordings": table.to_dict("list"),
        "audio": audio,
        "cohort_lists": corpus.cohort_lists,
        "scored": is_scored(described),
        "tables": corpus.tables,
        "feature_tables": described.get("feature_tables", {}),
    }
    if not has_audio(described):
        found |= {"manifest": described["path"], "names": corpus.names, "digests": digests}
    write_json(found, snakemake.output.corpus)
    write_problems(corpus.problems, snakemake.output.problems)

    summary = summarise(study, len(table), corpus.problems)
    if is_acceptable(len(table), corpus.problems, exclude=snakemake.params.exclude):
        log.warning("%s.%s", summary, " `check` lists them." * bool(corpus.problems))
    else:
        log.warning("%s\n%s", describe(study, corpus.problems), summary)
