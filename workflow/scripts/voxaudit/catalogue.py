"""Every table and figure, declared once. The rules, the report and the archive follow from this.

Functions are named by module, under `voxaudit`, so that the Snakefile imports none of them. Their
arguments are found by their parameters' names (see `voxaudit.workflow.calls`), and `takes` renames
the leading ones. Entries stand in the order of the report.
"""

from dataclasses import dataclass

AUDIT, NUSD, BOTH = ("audit",), ("nusd",), ("audit", "nusd")
TABLE = "table"  # a user's table of predictions, which `voxaudit evaluate` reports on
ANY = (*BOTH, TABLE)
# The tables of the one evaluation are made together, by this function.
EVALUATE = "evaluation.ingredients:evaluation"

COHORT = "Cohort flow"
WORKS, CLINIC = "Does it work beyond the confounds?", "What a clinician asks"
GAPS, PRIVACY = "Subgroups", "Privacy"
ELSEWHERE, ROBUST = "Does it work at another site?", "Does it survive the clinic?"
SHORTCUTS = "What else predicts the label"
# It is a section of its own, after those about the user's study.
PAPER = "Replication"


@dataclass(frozen=True)
class Entry:
    name: str
    studies: tuple[str, ...]
    function: str  # it computes the table, or draws the figure
    section: str = ""  # its heading in the report. Without one it is not shown.
    takes: tuple[str, ...] = ()
    fold: str = ""  # the line that it is folded under
    caption: str = ""
    option: str = ""  # it is made only if the config asks for this
    quiet: bool = False  # whether nothing speaks of it when it, or what it takes first, is skipped


@dataclass(frozen=True)
class Table(Entry):
    """It is always a TSV file. One with a `section` is LaTeX and HTML too."""

    layout: str = "plain:plain_display"  # under report.tables; it is given the table first
    title: str = ""  # the paper's name for it
    long: bool = False  # whether a cluster gets it as a job


@dataclass(frozen=True)
class Figure(Entry):
    """Its function is under report.figures."""

    many: bool = False  # whether it yields named figures, for a folder


def paper_table(name: str, title: str, kind: str, fold: str = "") -> Table:
    function, layout = {
        "scores": ("performance_table", "performance_display"),
        "subgroups": ("audited_subgroups_table", "subgroup_displays"),
    }[kind]
    function = f"audit.paper.tables:{function}"
    layout = f"audit:{layout}"
    return Table(name, AUDIT, function, PAPER, fold=fold, quiet=True, layout=layout, title=title)


def evaluation(name: str, layout: str, fold: str, *, quiet: bool = False) -> Table:
    return Table(name, ANY, EVALUATE, GAPS, fold=fold, quiet=quiet, layout=f"checks:{layout}")


def headline(name: str, section: str = "", fold: str = "", *, quiet: bool = False) -> Table:
    function, layout = f"evaluation.headline:{name}", f"headline:{name}_display"
    return Table(name, ANY, function, section, fold=fold, quiet=quiet, layout=layout)


def external(name: str, theirs: str, fold: str = "") -> Table:
    """It stacks the table `theirs` of each external corpus."""
    function, layout = "audit.external:by_corpus", f"external:{name}_display"
    takes = (f"their_{theirs}",)
    return Table(
        f"external_{name}",
        AUDIT,
        function,
        ELSEWHERE,
        takes,
        fold,
        option="external",
        layout=layout,
    )


# fmt: off
SUBGROUPS, TRAINING = "Tables IV and VI: subgroups in the 70/30 splits", "Training and layers"
MODEL, METHODS = "Which model, and from which features", "Every model and method"
EACH_CORPUS = "Each corpus's subgroups and confounds"
TRUST = "How far to trust these tables"
ENTRIES: tuple[Table | Figure, ...] = (
    Table("flow", ANY, "corpora.flow:flow_table", COHORT, layout="corpus:flow_display"),

    headline("adjusted", WORKS),
    headline("overlap"),
    Figure("adjusted", ANY, "adjusted:draw", WORKS, ("adjusted",), quiet=True, caption=(
        "Left: AUC before and after adjusting, with the 95% interval after. Right: speakers by how "
        "likely the confounds alone make the condition. Where the two classes overlap, they are "
        "alike, and the dark bars show how much they then count.")),
    headline("sites", WORKS, quiet=True),
    headline("added", WORKS, quiet=True),
    headline("delivery"),
    headline("other_columns", WORKS, "Columns that are not adjusted for", quiet=True),
    Table("balance", AUDIT, "audit.checks:balance", WORKS, option="matched",
          layout="headline:balance_display"),
    Table("matched", AUDIT, "audit.checks:matched", WORKS, option="matched",
          layout="headline:matched_display"),
    Table("overall", ANY, EVALUATE),
    Table("models", AUDIT, "audit.supplied:model_table", WORKS, option="models",
          layout="external:model_display"),
    Table("choices", AUDIT, "audit.headline:choice_table", WORKS, fold=MODEL, option="trained",
          layout="headline:choice_display"),
    Table("signal", AUDIT, "audit.checks:signal", WORKS, fold=MODEL,
          layout="headline:signal_display", long=True),
    Table("scores", NUSD, "nusd.performance:score_table", WORKS, ("votes",), METHODS,
          layout="nusd:score_display"),
    Table("comparisons", NUSD, "nusd.performance:comparison_table", WORKS, ("votes",), METHODS,
          layout="nusd:comparison_display"),

    Table("hold_out", AUDIT, "audit.hold_out:site_table", ELSEWHERE, option="hold_out",
          layout="external:site_display"),
    Table("external", AUDIT, "audit.external:external_table", ELSEWHERE, option="external",
          layout="external:external_display"),
    Figure("external", AUDIT, "external:draw", ELSEWHERE, ("external",), option="external",
           caption=(
        "The headline on the main corpus and on each external one, with 95% intervals. AUC judges "
        "how it ranks people. Sensitivity and specificity also judge its threshold, which is the "
        "main corpus's.")),
    external("adjusted", "adjusted"),
    external("differences", "differences"),
    external("flow", "flow", "Each corpus's cohort flow"),
    external("calibration", "reliability", "Each corpus's calibration"),
    external("gaps", "gaps", EACH_CORPUS),
    external("subgroups", "subgroups", EACH_CORPUS),
    external("confounds", "confounds", EACH_CORPUS),

    Table("perturbations", AUDIT, "audit.perturbed:changes", ROBUST, option="perturbations",
          layout="robustness:change_display"),
    Table("retest", AUDIT, "audit.perturbed:retest", ROBUST, quiet=True,
          layout="robustness:retest_display"),
    Table("perturbation_gaps", AUDIT, "audit.perturbed:gaps", ROBUST,
          fold="Whether one group suffers more", option="perturbations",
          layout="robustness:gap_display", long=True),

    headline("confusion", CLINIC),
    Table("clinical", ANY, "stats.clinical:clinical_table", CLINIC, ("headline",),
          layout="headline:clinical_display"),
    headline("severity", CLINIC, quiet=True),
    headline("roc"),
    headline("decision_curve"),
    Figure("roc", ANY, "clinical:draw_roc", CLINIC, ("roc",), quiet=True, caption=(
        "The ROC curve: the sensitivity that each specificity allows, with 95% intervals.")),
    Figure("reliability", ANY, "clinical:draw_reliability", CLINIC, ("reliability",), quiet=True,
           caption="Calibration: the predicted risk against the share of patients, in fifths."),
    Figure("decision_curve", ANY, "clinical:draw_decisions", CLINIC, ("decision_curve",),
           quiet=True, caption=(
        "The decision curve. The model helps at a threshold where it lies above both referring "
        "everyone and referring nobody.")),
    headline("reliability", CLINIC, "Calibration in figures"),

    Figure("headline_gaps", ANY, "gaps:draw_headline", GAPS, ("gaps",), quiet=True, caption=(
        "Each gap between two subgroups, with its 95% interval. The grey band holds the gaps that "
        "this cohort is too small to detect.")),
    evaluation("gaps", "gap_displays", "Every gap, with its test"),
    evaluation("gaps_by_severity", "severity_gap_display", "Every gap, with its test", quiet=True),
    evaluation("diagnosis", "diagnosis_display", "Every gap, with its test"),
    evaluation("subgroups", "group_display", "Every subgroup"),
    evaluation("delta", "delta_display", "Every subgroup"),
    evaluation("calibration", "calibration_display", "Calibration by subgroup"),
    Table("calibration_curves", ANY, EVALUATE),
    Figure("calibration", AUDIT, "calibration:calibration_figures", GAPS,
           fold="Calibration by subgroup", many=True, caption=(
        "Predicted probability against the observed share of positives, by subgroup. A "
        "well-calibrated model lies on the diagonal.")),

    Table("privacy", AUDIT, "audit.refits:in_order", PRIVACY, ("attack_fits",),
          layout="checks:leakage_display", long=True),
    Table("privacy", NUSD, "nusd.ingredients:privacy", PRIVACY, layout="nusd:privacy_display",
          long=True),
    Figure("privacy_tradeoff", NUSD, "nusd_tradeoff:draw", PRIVACY, caption=(
        "Utility against leakage. The reseeded baseline protects nobody, so an attacker whom it "
        "fools is no measure of privacy. A method protects speakers only if it moves left of the "
        "baseline against the refitted attackers.")),

    Table("shortcuts", BOTH, "evaluation.ingredients:shortcuts", SHORTCUTS,
          layout="corpus:shortcut_display", long=True),
    headline("quality", SHORTCUTS, quiet=True),
    Table("confounds", ANY, "shortcuts.confounds:confound_table", SHORTCUTS,
          ("labelled", "suspects"), quiet=True, layout="corpus:confound_display"),
    Table("confound_counts", ANY, "shortcuts.confounds:crosstab", SHORTCUTS,
          ("labelled", "suspects"), "The counts behind them", quiet=True,
          layout="corpus:crosstab_display"),

    Table("encoders", AUDIT, "audit.checks:encoders", "Encoders compared", option="encoders",
          layout="options:encoder_display", long=True),
    Figure("encoders", AUDIT, "encoders:draw", "Encoders compared", ("encoders",),
           option="encoders", caption=(
        "Each feature's accuracy, subgroup gaps and speaker leakage, with its layer and "
        "classifier chosen in nested cross-validation.")),
    Figure("fusion_weights", AUDIT, "fusion_weights:draw", "Layer fusion", ("fusion_weights",),
           option="fusion", caption=(
        "The weight that fusion gave each layer, in each training split of the full cohort.")),
    Table("fusion_weights", AUDIT, "audit.checks:fusion_weights", "Layer fusion",
          fold="The weights", option="fusion", layout="options:fusion_display", long=True),
    Table("headline_mitigation", AUDIT, "audit.checks:mitigation", "Mitigation",
          ("headline", "headline_by_method"), option="headline_mitigation",
          layout="options:mitigation_displays", long=True),
    Table("mitigation", AUDIT, "audit.checks:mitigation", "Mitigation", option="mitigation",
          layout="options:mitigation_displays", long=True),
    Figure("mitigation", AUDIT, "mitigation:draw", "Mitigation", ("mitigation",),
           option="mitigation", caption=(
        "Before and after each mitigation, on the same speakers and folds. A gap is closed at "
        "zero.")),

    Table("grid", AUDIT, "audit.performance:summarise"),
    Table("grid_subgroups", AUDIT, "audit.paper.subgroups:subgroup_table"),
    Table("table1_cohorts", AUDIT, "audit.ingredients:table1", PAPER,
          layout="audit:composition_displays"),
    Figure("figure1_cohorts", AUDIT, "composition:draw", PAPER, ("table1_cohorts",),
           caption="Figure 1. The recordings in each cohort, by class and gender."),
    paper_table("table2_performance", "Table II", "scores"),
    paper_table("table3_depression", "Table III", "scores"),
    paper_table("table5_cross_condition", "Table V", "scores"),
    Figure("figure3_layers", AUDIT, "layers:draw", PAPER, caption=(
        "Figure 3. Unweighted average recall (UAR) by feature, layer and classifier. Chance is "
        "50%.")),
    paper_table("table4_subgroups", "Table IV", "subgroups", SUBGROUPS),
    paper_table("table6_subgroups", "Table VI", "subgroups", SUBGROUPS),
    Figure("figure4_densities", AUDIT, "densities:density_figures", PAPER, ("audited_rows",),
           "Figure 4: scores by subgroup", many=True, caption=(
        "Figure 4. Each subgroup's scores by class, pooled over the test sets, with its AUC. The "
        "more the two classes overlap, the less any threshold can separate them.")),
    Figure("fairness_heatmaps", AUDIT, "heatmaps:heatmap_figures", PAPER,
           fold="Fairness heatmaps of the whole grid", many=True, caption=(
        "Gaps between two subgroups in sensitivity, specificity and AUC, for every cell of the "
        "grid. The counts are test rows pooled over the splits. Gaps of this size can arise by "
        "chance: the map shows patterns, and tests nothing.")),

    Table("table2", NUSD, "nusd.table2:table2", PAPER, layout="nusd_table2:table2_displays"),
    Figure("figure1_beta", NUSD, "nusd_beta:draw", PAPER, caption=(
        "Figure 1. Speaker-level F1-AVG against β, with the baseline and USD as reference lines. "
        "The upper row follows Wang et al., who choose each run's epoch on the dev speakers that "
        "they then score. The lower row is free of that bias.")),
    Figure("figure2_gdv", NUSD, "nusd_gdv:draw", PAPER, caption=(
        "Figure 2. How well each layer separates speakers, and the label, as the generalised "
        "discrimination value (GDV) with its sign flipped. 0 is no separation. Each point is a "
        "segment's activation averaged over time, for speakers outside the training set.")),

    Table("cross_validation", AUDIT, "audit.checks:cross_validation", PAPER, fold=TRUST,
          layout="checks:cross_validation_display"),
    Table("selection", AUDIT, "audit.checks:selection", PAPER, fold=TRUST,
          layout="checks:selection_display"),
    Table("nested", AUDIT, "audit.checks:nested", PAPER, fold=TRUST,
          layout="checks:nested_display"),
    Figure("gaps", AUDIT, "gaps:gap_figures", PAPER, fold=TRUST, many=True, caption=(
        "The gaps of each audited cell and of the headline, with their 95% intervals.")),
    Table("history", NUSD, "tables.results:read_keyed", takes=("history_files",)),
    Table("runs", NUSD, "nusd.ensemble:run_table", PAPER, fold=TRAINING, layout="nusd:run_display"),
    Table("gdv", NUSD, "nusd.ingredients:gdv", PAPER, fold=TRAINING, layout="nusd:gdv_display"),
    Figure("training_curves", NUSD, "nusd_curves:draw", PAPER, fold=TRAINING, caption=(
        "Training curves for each setting, with a line for each seed. The dot marks the epoch "
        "that Wang et al.'s rule selects. The speaker loss rises by design, and is no measure of "
        "privacy.")),
)
# fmt: on


def files(entry: Entry) -> list[str]:
    """Its paths in a study's folder."""
    if isinstance(entry, Figure):
        suffixes = [""] if entry.many else [".pdf", ".png"]
        return [f"figures/{entry.name}{suffix}" for suffix in suffixes]
    suffixes = [".tsv", ".tex", ".html"] if entry.section else [".tsv"]
    return [f"tables/{entry.name}{suffix}" for suffix in suffixes]


def title(entry: Table) -> str:
    return entry.title or f"The table `{entry.name}`"


def drawing(entry: Entry) -> tuple[str, tuple[str, ...], dict[str, str]]:
    """The function that draws a figure or lays a table out, what it takes first, and its words."""
    if isinstance(entry, Table):
        words = {"name": entry.title, "caption": entry.caption}
        return f"report.tables.{entry.layout}", (entry.name,), words
    return f"report.figures.{entry.function}", entry.takes, {}
