with job(snakemake):
    if refusal := json.loads(Path(snakemake.input.refusal).read_bytes()):
        raise InputError(f"{refusal}.")
