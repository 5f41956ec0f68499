with job(snakemake):
    given, page = snakemake.input, Path(snakemake.output.page)
    studies = read_studies(snakemake.params.studies, page.parent, given.results, given.problems)
    encoders = {Path(path).stem: read_json(path) for path in given.encoders}
    page.write_text(render_page(studies, encoders), encoding="utf-8")
    Path(snakemake.output.answers).write_text(render_answers(studies), encoding="utf-8")
