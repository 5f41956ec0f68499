"""Every table: the steps on the way, the one evaluation, and the rest of the catalogue."""

EVALUATION = [entry.name for entry in catalogue.ENTRIES if entry.function == catalogue.EVALUATE]


for study in STUDIES:
    for name, step in STEPS[study].items():

        rule:
            name:
                f"{study}_{name}"
            localrule: not step.needs
            input:
                inputs_of(step_call(study, step)),
            output:
                f"{RESULTS}/{study}/{step.file}",
            params:
                call=step_call(study, step),
            log:
                f"{LOGS}/{study}/{Path(step.file.removeprefix('work/')).with_suffix('.log')}",
            priority: step.priority
            threads: 1
            resources:
                **step.needs or {"mem_mb": need(800, study, recordings=0.5), "runtime": need(10)},
            conda:
                ENVIRONMENT
            script:
                "../scripts/compute.py"


rule evaluate:
    input:
        inputs_of(evaluation_call),
    output:
        **{name: f"{STUDY}/tables/{name}.tsv" for name in EVALUATION},
    params:
        call=evaluation_call,
        synthetic=synthetic,
    log:
        f"{LOGS}/{{study}}/evaluate.log",
    threads: 1
    resources:
        mem_mb=need(1000, recordings=0.5),
        runtime=need(5, recordings=0.01),
    conda:
        ENVIRONMENT
    script:
        "../scripts/compute.py"


# A cluster gets an `analysis` as a job. A `table` is quick, and stays local.
for name, long in (("table", False), ("analysis", True)):

    rule:
        name:
            name
        localrule: not long
        input:
            inputs_of(table_call),
        output:
            f"{STUDY}/tables/{{name}}.tsv",
        params:
            call=table_call,
            synthetic=synthetic,
        wildcard_constraints:
            name=names(catalogue.Table, lambda e: e.long == long and e.name not in EVALUATION),
        log:
            f"{LOGS}/{{study}}/tables/{{name}}.log",
        threads: 1
        resources:
            mem_mb=analysis_need("mem_mb"),
            runtime=analysis_need("runtime"),
        conda:
            ENVIRONMENT
        script:
            "../scripts/compute.py"
