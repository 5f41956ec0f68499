with job(snakemake):
    refusal, problems = plan_audit(
        read_recordings(snakemake.input.recordings),
        read_table(snakemake.input.cohorts),
        snakemake.params.settings,
        snakemake.params.lacking_layers,
    )
    write_json(refusal, snakemake.output.refusal)
    write_problems(problems, snakemake.output.problems)
