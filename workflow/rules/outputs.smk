"""What each study's target makes, in three parts that are drawn by a job each."""

from dataclasses import dataclass, field


@dataclass
class Part:
    """By name, each table or figure, with whether this config asks for it."""

    study: str
    shown: dict  # tables that are LaTeX and HTML too
    plain: dict  # tables that are TSV alone
    figures: dict
    folders: dict = field(default_factory=dict)  # of figures whose number depends on the data

    def tables(self):
        return self._paths("tables", self.shown | self.plain, ".tsv")

    def layouts(self):
        return self._paths("tables", self.shown, ".tex", ".html")

    def drawings(self, suffix):
        return self._paths("figures", self.figures, suffix)

    def galleries(self):
        return self._paths("figures", self.folders, "")

    def files(self):
        drawn = [*self.drawings(".pdf"), *self.drawings(".png"), *self.galleries()]
        return [*self.tables(), *self.layouts(), *drawn]

    def _paths(self, folder, names, *suffixes):
        asked = [name for name in names if names[name]]
        return [f"<results>/{self.study}/{folder}/{n}{end}" for n in asked for end in suffixes]


def named(names, asked=True):
    return dict.fromkeys(names.split(), asked)


SHOWN = named(
    "flow adjusted sites added other_columns confusion clinical severity reliability gaps "
    "gaps_by_severity diagnosis subgroups delta calibration privacy shortcuts quality confounds "
    "confound_counts hears"
)
PLAIN = named("participants overall overlap delivery roc decision_curve calibration_curves")
FIGURES = named("adjusted roc reliability decision_curve headline_gaps hears")

LABEL_PART = Part(
    "audit",
    shown={
        **SHOWN,
        **named("signal retest tasks"),
        **named("choices", TRAINED),
        **named("clinical_baseline", HAS_BASELINE),
        **named("external_clinical_baseline", BASELINE_EXTERNAL),
        **named("cross_validation", AUDITS_CELLS),
        **named("balance matched", MATCHING),
        **named("models", AUDIT["models"]),
        **named("hold_out hold_out_recovery", "hold_out" in AUDIT["cross_validation"]),
        **named("external external_adjusted external_differences external_flow", EXTERNAL),
        **named("external_calibration external_gaps external_subgroups", EXTERNAL),
        **named("external_confounds external_recovery", EXTERNAL),
        **named("perturbations perturbation_gaps", CHANGES),
        **named("augmentation", COPIES),
        **named("encoders", len(ENCODERS) > 1),
        **named("fusion_weights", FUSIONS),
        **named("mitigation", MITIGATING),
        **named("headline_mitigation", MITIGATING and HEADLINE == "nested"),
    },
    plain=PLAIN,
    figures={
        **FIGURES,
        **named("external external_recovery", EXTERNAL),
        **named("hold_out_recovery", "hold_out" in AUDIT["cross_validation"]),
        **named("encoders", len(ENCODERS) > 1),
        **named("fusion_weights", FUSIONS),
        **named("mitigation", MITIGATING),
    },
    folders=named("calibration gaps"),
)
SCORE_PART = Part(
    "audit",
    shown={
        **named("flow agreement baselines adjusted patients sites other_columns change"),
        **named("gaps subgroups privacy quality confounds signal tasks hears"),
        **named("choices", TRAINED),
        **named("clinical_baseline", HAS_BASELINE),
        **named("external_clinical_baseline", BASELINE_EXTERNAL),
        **named("cross_validation", AUDITS_CELLS),
        **named("models", AUDIT["models"]),
        **named("hold_out", "hold_out" in AUDIT["cross_validation"]),
        **named("external external_adjusted external_differences external_flow", EXTERNAL),
        **named("external_gaps external_subgroups external_confounds", EXTERNAL),
        **named("perturbations perturbation_gaps", CHANGES),
        **named("augmentation", COPIES),
    },
    plain=named("participants overall delivery bands"),
    figures=named("agreement headline_gaps hears"),
)
AUDIT_PART = SCORE_PART if SCORED else LABEL_PART
REPLICATION_PART = Part(
    "audit",
    shown=named(
        "table1_cohorts table2_performance table3_depression table4_subgroups "
        "table5_cross_condition table6_subgroups selection nested"
    ),
    plain=named("grid grid_subgroups"),
    figures=named("figure1_cohorts figure3_layers"),
    folders=named("figure4_densities fairness_heatmaps"),
)
NUSD_PART = Part(
    "nusd",
    shown=SHOWN | named("scores comparisons table2 runs gdv"),
    plain=PLAIN | named("history"),
    figures=FIGURES | named("privacy_tradeoff figure1_beta figure2_gdv training_curves"),
)
PARTS = {"audit": [AUDIT_PART, *[REPLICATION_PART] * AUDIT["replication"]], "nusd": [NUSD_PART]}


def result_files(studies):
    return [file for study in studies for part in PARTS[study] for file in part.files()]


def problem_files(studies):
    """What `check` lists."""
    names = ["problems.tsv", "work/cohort_problems.tsv"]
    tables = ["work/table_problems.tsv"] * bool(AUDIT["feature_tables"])
    return [f"<results>/{s}/{name}" for s in studies for name in names + tables * (s == "audit")]


def large_enough(studies):
    return ["<results>/audit/work/large_enough"] * ("audit" in studies)


def study_target(study):
    def files(wildcards):
        if study not in config:
            sys.exit(f"voxaudit: config: it has no `{study}` section; add one.")
        checks = [*problem_files([study]), *large_enough([study])]
        return [*result_files([study]), *checks, f"<results>/{study}/settings.json"]

    return files


def users_aggregates(wildcards):
    """The tables and figures that rules of the user's own declare."""
    ours = {
        name
        for part in (LABEL_PART, SCORE_PART, REPLICATION_PART, NUSD_PART)
        for name in (*part.shown, *part.plain, *part.figures, *part.folders)
    }
    aggregate = re.compile(rf"{re.escape(str(results_folder()))}/(audit|nusd)/(tables|figures)/[^{{}}]+")
    outputs = (str(path) for each in workflow.rules for path in each.output)
    return sorted({p for p in outputs if aggregate.fullmatch(p) and Path(p).stem not in ours})
