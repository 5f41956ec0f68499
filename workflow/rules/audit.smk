"""The audit's plan and its grid of classifiers. Its other steps are in audit_steps.smk."""


checkpoint audit_plan:
    localrule: True
    input:
        recordings=f"{RESULTS}/audit/recordings.tsv",
        cohorts=f"{RESULTS}/audit/cohorts.tsv",
    output:
        plan=f"{RESULTS}/audit/work/plan.json",
        problems=STUDY_PROBLEMS.format(study="audit"),
    params:
        study=settings(
            "audit",
            *("corpus", "dataset_configs", "split_by"),
            *("subgroups", "age_cutoff", "primary_contrast", "mitigation"),
            *("confounds", "symptoms", "severity"),
        )
        | ({"cross_validation": {"hold_out": SITE_COLUMN}} if SITE_COLUMN else {}),
        lacking_layers=design.lacking_layers(AUDIT),
    log:
        f"{LOGS}/audit/plan.log",
    priority: 10
    threads: 1
    resources:
        mem_mb=need(500),
        runtime=need(5),
    conda:
        ENVIRONMENT
    script:
        "../scripts/audit_plan.py"


# One job fits a split's layers and classifiers, or in a large corpus some of the layers. Outputs
# cannot depend on wildcards, hence a rule for each feature.
for feature in AUDIT["features"]:
    every_layer = design.layers(AUDIT, feature)
    lots = jobs_for(len(every_layer))
    for lot in range(lots):
        layers = every_layer[lot::lots]
        suffix = f"_{layers[0]}" if lots > 1 else ""
        cells = [c for c in design.cells(AUDIT) if c.feature == feature and c.layer in layers]
        library_rule(
            f"audit_fit_{feature}{suffix}",
            fit_call(cells),
            {cell_key(c): expand(PREDICTIONS, **c._asdict(), allow_missing=True)[0] for c in cells},
            f"audit/fit/{{task}}/{{dataset_config}}/{feature}{suffix}/{{seed}}",
            FITTING,
        )
