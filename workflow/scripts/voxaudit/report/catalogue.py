"""The report's outline: each table and figure that it shows, in order, and what draws it."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from voxaudit.report import recovery
from voxaudit.report.figures import densities, gaps, paper
from voxaudit.report.figures import headline as headline_figures
from voxaudit.report.figures import hears as hears_figures
from voxaudit.report.figures import nusd as nusd_figures
from voxaudit.report.figures import options as option_figures
from voxaudit.report.figures import scores as score_figures
from voxaudit.report.guesses import unless_guessing
from voxaudit.report.output import write_layout
from voxaudit.report.style import write_drawing
from voxaudit.report.tables import (
    audit,
    augmentation,
    checks,
    corpus,
    external,
    headline,
    hears,
    nusd,
    nusd_table2,
    options,
    robustness,
    scores,
)
from voxaudit.tables.results import read_result

AUDIT, NUSD, BOTH = ("audit",), ("nusd",), ("audit", "nusd")
TABLE = "table"  # a user's table of predictions, which `voxaudit evaluate` reports on
ANY = (*BOTH, TABLE)

COHORT = "Cohort flow"
WORKS, CLINIC = "Does it work beyond the confounds?", "What a clinician asks"
GAPS, PRIVACY = "Subgroups", "Privacy"
ELSEWHERE, ROBUST = "Does it work at another site?", "Does it survive the clinic?"
SHORTCUTS = "What else predicts the label"
OVER_TIME, RELATED = "Does it follow a person over time?", "What else goes with the score"
HEARS = "What does it hear?"
ENCODERS, FUSION, MITIGATION = "Encoders compared", "Layer fusion", "Mitigation"
PAPER = "Replication"


@dataclass(frozen=True)
class Entry:
    name: str
    studies: tuple[str, ...]
    section: str  # its heading in the report
    draw: Callable[..., Any]
    tables: tuple[str, ...] = ()  # what `draw` is given. By default, the table of its own name.
    words: tuple[str, ...] = ()  # the run's words that `draw` takes too, by keyword
    fold: str = ""  # the line that it is folded under
    quiet: bool = False  # whether nothing speaks of it when its first table is skipped
    title: str = ""  # the paper's name for it

    @property
    def sources(self) -> tuple[str, ...]:
        return self.tables or (self.name,)

    def arguments(self, sources: Mapping[str, Path], words: Mapping[str, Any]) -> tuple[list, dict]:
        known = {**words, "name": self.title}
        return [read_result(sources[n]) for n in self.sources], {w: known[w] for w in self.words}

    def make(self, sources: Mapping[str, Path], words: Mapping[str, Any]) -> Any:
        """`sources` has each table's file, by name."""
        tables, keywords = self.arguments(sources, words)
        return self.draw(*tables, **keywords)

    def files(self) -> list[str]:
        """What is drawn, by its paths in a study's folder."""
        raise NotImplementedError

    def write(self, make: Callable[[], Any], folder: Path, synthetic: bool, quiet: bool) -> None:
        raise NotImplementedError


@dataclass(frozen=True)
class Table(Entry):
    """The TSV file of its name, laid out as LaTeX and HTML."""

    def files(self) -> list[str]:
        return [f"tables/{self.name}.tex", f"tables/{self.name}.html"]

    def write(self, make: Callable[[], Any], folder: Path, synthetic: bool, quiet: bool) -> None:
        title, paths = self.title or f"The table “{self.name}”", [folder / f for f in self.files()]
        write_layout(make, title, paths, synthetic=synthetic, quiet=quiet or self.quiet)


@dataclass(frozen=True)
class Figure(Entry):
    caption: str = ""
    many: bool = False  # whether `draw` yields named figures, for a folder

    def files(self) -> list[str]:
        return [f"figures/{self.name}{end}" for end in ([""] if self.many else [".pdf", ".png"])]

    def write(self, make: Callable[[], Any], folder: Path, synthetic: bool, quiet: bool) -> None:
        write_drawing(make, [folder / f for f in self.files()], synthetic=synthetic, many=self.many)


def _of_gaps(*entries: Table | Figure, judge: str = "overall") -> list[Table | Figure]:
    """These take the table that says whether the model beats chance too, for each study."""

    def judged(entry: Table | Figure, study: str) -> Table | Figure:
        return replace(
            entry,
            studies=(study,),
            draw=lambda gaps, performance: entry.draw(unless_guessing(gaps, performance)),
            tables=(*entry.sources, "scores" if study == "nusd" else judge),
        )

    return [judged(entry, study) for entry in entries for study in entry.studies]


# fmt: off
LABEL, TASK = ("label",), ("task",)
SUBGROUPS, TRAINING = "Tables IV and VI: subgroups in the 70/30 splits", "Training and layers"
MODEL, METHODS = "Which model, and from which features", "Every model and method"
EACH_CORPUS, EACH_GAP = "Each corpus's subgroups and confounds", "Every gap, with its test"
TRUST, CALIBRATION = "How far to trust these tables", "Calibration by subgroup"
HEARD: tuple[Table | Figure, ...] = (
    Figure("hears", BOTH, HEARS, hears_figures.draw_hears, quiet=True,
           caption=hears_figures.CAPTION),
    Table("hears", BOTH, HEARS, hears.hears_display),
    Table("clinical_baseline", AUDIT, HEARS, hears.baseline_display),
    Table("external_clinical_baseline", AUDIT, HEARS, hears.baseline_display),
)
ENTRIES: tuple[Table | Figure, ...] = (
    Table("flow", ANY, COHORT, corpus.flow_display),

    Table("adjusted", ANY, WORKS, headline.adjusted_display),
    Figure("adjusted", ANY, WORKS, headline_figures.draw_adjusted, ("adjusted", "overlap"), LABEL,
           quiet=True, caption=(
        "Left: AUC before and after adjusting, with the 95% interval after. Right: speakers by how "
        "likely the confounds alone make the condition. Where the two classes overlap, they are "
        "alike, and the dark bars show how much they then count.")),
    Table("sites", ANY, WORKS, headline.sites_display, quiet=True),
    Table("added", ANY, WORKS, headline.added_display, quiet=True),
    Table("tasks", AUDIT, WORKS, headline.task_display, quiet=True),
    Table("other_columns", ANY, WORKS, headline.other_columns_display, quiet=True,
          fold="Columns that are not adjusted for"),
    Table("balance", AUDIT, WORKS, headline.balance_display, words=LABEL),
    Table("matched", AUDIT, WORKS, headline.matched_display),
    Table("models", AUDIT, WORKS, external.model_display),
    Table("choices", AUDIT, WORKS, headline.choice_display, fold=MODEL),
    Table("signal", AUDIT, WORKS, headline.signal_display, fold=MODEL),
    Table("cross_validation", AUDIT, WORKS, checks.cross_validation_display, fold=MODEL),
    Table("scores", NUSD, WORKS, nusd.score_display, fold=METHODS),
    Table("comparisons", NUSD, WORKS, nusd.comparison_display, fold=METHODS),

    *HEARD,

    Table("hold_out", AUDIT, ELSEWHERE, external.site_display),
    Figure("hold_out_recovery", AUDIT, ELSEWHERE, recovery.draw_recovery, quiet=True,
           caption=recovery.CAPTION),
    Table("hold_out_recovery", AUDIT, ELSEWHERE, recovery.recovery_display, title=recovery.TITLE),
    Table("external", AUDIT, ELSEWHERE, external.external_display),
    Figure("external", AUDIT, ELSEWHERE, headline_figures.draw_external, ("external", "overall"),
           caption=(
        "The headline on the main corpus and on each external one, with 95% intervals. AUC judges "
        "how it ranks people. Sensitivity and specificity also judge its threshold, which is the "
        "main corpus's.")),
    Figure("external_recovery", AUDIT, ELSEWHERE, recovery.draw_recovery, quiet=True,
           caption=recovery.CAPTION),
    Table("external_recovery", AUDIT, ELSEWHERE, recovery.recovery_display, title=recovery.TITLE),
    Table("external_adjusted", AUDIT, ELSEWHERE, external.adjusted_display),
    Table("external_differences", AUDIT, ELSEWHERE, external.differences_display),
    Table("external_flow", AUDIT, ELSEWHERE, external.flow_display,
          fold="Each corpus's cohort flow"),
    Table("external_calibration", AUDIT, ELSEWHERE, external.calibration_display,
          fold="Each corpus's calibration"),
    *_of_gaps(Table("external_gaps", AUDIT, ELSEWHERE, external.gaps_display, fold=EACH_CORPUS),
              judge="external"),
    Table("external_subgroups", AUDIT, ELSEWHERE, external.subgroups_display, fold=EACH_CORPUS),
    Table("external_confounds", AUDIT, ELSEWHERE, external.confounds_display, fold=EACH_CORPUS),

    Table("perturbations", AUDIT, ROBUST, robustness.change_display),
    Table("augmentation", AUDIT, ROBUST, augmentation.label_display),
    Table("retest", AUDIT, ROBUST, robustness.retest_display, words=LABEL, quiet=True),
    *_of_gaps(Table("perturbation_gaps", AUDIT, ROBUST, robustness.gap_display,
                    fold="Whether one group suffers more")),

    Table("confusion", ANY, CLINIC, headline.confusion_display, words=LABEL),
    Table("clinical", ANY, CLINIC, headline.clinical_display, words=("prevalence",)),
    Table("severity", ANY, CLINIC, headline.severity_display, words=("severity_name",), quiet=True),
    Figure("roc", ANY, CLINIC, headline_figures.draw_roc, ("roc", "clinical"), quiet=True,
           caption=(
        "The ROC curve: the sensitivity that each specificity allows, with 95% intervals.")),
    Figure("reliability", ANY, CLINIC, headline_figures.draw_reliability, quiet=True, caption=(
        "Calibration: the predicted risk against the share of patients, in fifths.")),
    Figure("decision_curve", ANY, CLINIC, headline_figures.draw_decisions, quiet=True, caption=(
        "The decision curve. The model helps at a threshold where it lies above both referring "
        "everyone and referring nobody.")),
    Table("reliability", ANY, CLINIC, headline.reliability_display, fold="Calibration in figures"),

    *_of_gaps(
        Figure("headline_gaps", ANY, GAPS, gaps.draw_headline, ("gaps",), quiet=True, caption=(
            "Each gap between two subgroups, with its 95% interval. The grey band holds the gaps "
            "that this cohort is too small to detect.")),
        Table("gaps", ANY, GAPS, checks.gap_displays, fold=EACH_GAP),
        Figure("gaps", AUDIT, GAPS, gaps.gap_figures, fold=EACH_GAP, many=True, caption=(
            "The gaps of each audited cell and of the headline, with their 95% intervals.")),
    ),
    Table("gaps_by_severity", ANY, GAPS, checks.severity_gap_display, fold=EACH_GAP, quiet=True),
    *_of_gaps(Table("diagnosis", ANY, GAPS, checks.diagnosis_display, fold=EACH_GAP)),
    Table("subgroups", ANY, GAPS, checks.group_display, fold="Every subgroup"),
    *_of_gaps(Table("delta", ANY, GAPS, checks.delta_display, fold="Every subgroup")),
    Table("calibration", ANY, GAPS, checks.calibration_display, fold=CALIBRATION),
    Figure("calibration", AUDIT, GAPS, gaps.calibration_figures, ("calibration_curves",),
           fold=CALIBRATION, many=True, caption=(
        "Predicted probability against the observed share of positives, by subgroup. A "
        "well-calibrated model lies on the diagonal.")),

    Table("privacy", AUDIT, PRIVACY, checks.leakage_display),
    Table("privacy", NUSD, PRIVACY, nusd.privacy_display),
    Figure("privacy_tradeoff", NUSD, PRIVACY, nusd_figures.draw_tradeoff, ("scores", "privacy"),
           LABEL, caption=(
        "Utility against leakage. The reseeded baseline protects nobody, so an attacker whom it "
        "fools is no measure of privacy. A method protects speakers only if it moves left of the "
        "baseline against the refitted attackers.")),

    Table("shortcuts", BOTH, SHORTCUTS, corpus.shortcut_display),
    Table("quality", ANY, SHORTCUTS, headline.quality_display, words=LABEL, quiet=True),
    Table("confounds", ANY, SHORTCUTS, corpus.confound_display, quiet=True),
    Table("confound_counts", ANY, SHORTCUTS, corpus.crosstab_display, quiet=True,
          fold="The counts behind them"),

    Table("encoders", AUDIT, ENCODERS, options.encoder_display),
    Figure("encoders", AUDIT, ENCODERS, option_figures.draw_encoders, caption=(
        "Each feature's accuracy, subgroup gaps and speaker leakage, with its layer and "
        "classifier chosen in nested cross-validation.")),
    Figure("fusion_weights", AUDIT, FUSION, option_figures.draw_fusion, caption=(
        "The weight that fusion gave each layer, in each training split of the full cohort.")),
    Table("fusion_weights", AUDIT, FUSION, options.fusion_display, fold="The weights"),
    Table("headline_mitigation", AUDIT, MITIGATION, options.mitigation_displays),
    Table("mitigation", AUDIT, MITIGATION, options.mitigation_displays),
    Figure("mitigation", AUDIT, MITIGATION, option_figures.draw_mitigation, caption=(
        "Before and after each mitigation, on the same speakers and folds. A gap is closed at "
        "zero.")),

    Table("table1_cohorts", AUDIT, PAPER, audit.composition_displays, words=TASK),
    Figure("figure1_cohorts", AUDIT, PAPER, paper.draw_cohorts, ("table1_cohorts",), TASK,
           caption=("Figure 1. The recordings in each cohort, by class and gender.")),
    Table("table2_performance", AUDIT, PAPER, audit.performance_display, words=("name",),
          quiet=True, title="Table II"),
    Table("table3_depression", AUDIT, PAPER, audit.performance_display, words=("name",),
          quiet=True, title="Table III"),
    Table("table5_cross_condition", AUDIT, PAPER, audit.performance_display, words=("name",),
          quiet=True, title="Table V"),
    Figure("figure3_layers", AUDIT, PAPER, paper.draw_layers, ("grid",), caption=(
        "Figure 3. Unweighted average recall (UAR) by feature, layer and classifier. Chance is "
        "50%.")),
    Table("table4_subgroups", AUDIT, PAPER, audit.subgroup_displays, words=("name", "task"),
          fold=SUBGROUPS, quiet=True, title="Table IV"),
    Table("table6_subgroups", AUDIT, PAPER, audit.subgroup_displays, words=("name", "task"),
          fold=SUBGROUPS, quiet=True, title="Table VI"),
    Figure("figure4_densities", AUDIT, PAPER, densities.density_figures,
           ("audited_rows", "attributes", "grid_subgroups"), TASK,
           fold="Figure 4: scores by subgroup", many=True, caption=(
        "Figure 4. Each subgroup's scores by class, pooled over the test sets, with its AUC. The "
        "more the two classes overlap, the less any threshold can separate them.")),
    Figure("fairness_heatmaps", AUDIT, PAPER, paper.heatmap_figures, ("grid_subgroups",),
           fold="Fairness heatmaps of the whole grid", many=True, caption=(
        "Gaps between two subgroups in sensitivity, specificity and AUC, for every cell of the "
        "grid. The counts are test rows pooled over the splits. Gaps of this size can arise by "
        "chance: the map shows patterns, and tests nothing.")),
    Table("selection", AUDIT, PAPER, checks.selection_display, fold=TRUST),
    Table("nested", AUDIT, PAPER, checks.nested_display, fold=TRUST),

    Table("table2", NUSD, PAPER, nusd_table2.table2_displays, words=LABEL),
    Figure("figure1_beta", NUSD, PAPER, nusd_figures.draw_beta, ("scores",), LABEL, caption=(
        "Figure 1. Speaker-level F1-AVG against β, with the baseline and USD as reference lines. "
        "The upper row follows Wang et al., who choose each run's epoch on the dev speakers that "
        "they then score. The lower row is free of that bias.")),
    Figure("figure2_gdv", NUSD, PAPER, nusd_figures.draw_gdv, ("gdv",), LABEL, caption=(
        "Figure 2. How well each layer separates speakers, and the label, as the generalised "
        "discrimination value (GDV) with its sign flipped. 0 is no separation. Each point is a "
        "segment's activation averaged over time, for speakers outside the training set.")),
    Table("runs", NUSD, PAPER, nusd.run_display, fold=TRAINING),
    Table("gdv", NUSD, PAPER, nusd.gdv_display, words=LABEL, fold=TRAINING),
    Figure("training_curves", NUSD, PAPER, nusd_figures.draw_curves, ("history",), LABEL,
           fold=TRAINING, caption=(
        "Training curves for each setting, with a line for each seed. The dot marks the epoch "
        "that Wang et al.'s rule selects. The speaker loss rises by design, and is no measure of "
        "privacy.")),
)


def _as_for_a_label(*names: str, section: str = "") -> list[Table | Figure]:
    found = (entry for name in names for entry in ENTRIES if entry.name == name)
    return [replace(e, section=section or e.section) for e in found if "audit" in e.studies]


# The outline where the outcome is a score.
RATED = ("audit", TABLE)
SCORE_ENTRIES: tuple[Table | Figure, ...] = (
    *_as_for_a_label("flow"),

    Table("agreement", RATED, WORKS, scores.agreement_display),
    Table("baselines", RATED, WORKS, scores.baseline_display, quiet=True),
    Figure("agreement", RATED, WORKS, score_figures.draw_agreement, ("headline", "bands"), LABEL,
           caption=(
        "Left: each estimate against the true score. The line joins the means of each fifth of the "
        "true score, and a perfect model lies on the diagonal. Right: each error against the mean "
        "of the estimate and the truth. About 95% of errors lie between the dashed lines.")),
    Table("adjusted", RATED, WORKS, scores.adjusted_display),
    Table("patients", RATED, WORKS, scores.patients_display, quiet=True),
    Table("sites", RATED, WORKS, scores.sites_display, quiet=True),
    *_as_for_a_label("tasks", "other_columns"),
    Table("models", AUDIT, WORKS, scores.model_display),
    *_as_for_a_label("choices", "signal"),
    Table("cross_validation", AUDIT, WORKS, scores.cells_display, fold=MODEL),

    Table("change", RATED, OVER_TIME, scores.change_display),

    *HEARD,

    Table("hold_out", AUDIT, ELSEWHERE, scores.hold_out_display),
    Table("external", AUDIT, ELSEWHERE, scores.external_display),
    Table("external_adjusted", AUDIT, ELSEWHERE, scores.external_adjusted_display),
    *_as_for_a_label("external_differences", "external_flow"),
    *_of_gaps(Table("external_gaps", AUDIT, ELSEWHERE, scores.external_gap_display,
                    fold=EACH_CORPUS), judge="external"),
    Table("external_subgroups", AUDIT, ELSEWHERE, scores.external_group_display, fold=EACH_CORPUS),
    Table("external_confounds", AUDIT, ELSEWHERE, scores.external_confound_display,
          fold=EACH_CORPUS),

    Table("perturbations", AUDIT, ROBUST, scores.perturbation_display),
    Table("augmentation", AUDIT, ROBUST, augmentation.score_display),
    *_of_gaps(
        Table("perturbation_gaps", AUDIT, ROBUST, scores.perturbation_gap_display,
              fold="Whether one group suffers more"),

        Figure("headline_gaps", RATED, GAPS, score_figures.draw_gaps, ("gaps",), quiet=True,
               caption=(
            "Each gap between two subgroups at equal true score, with its 95% interval. A gap that "
            "is found after the correction for their number is orange.")),
        Table("gaps", RATED, GAPS, scores.gap_display, fold=EACH_GAP),
    ),
    Table("subgroups", RATED, GAPS, scores.group_display, fold="Every subgroup"),

    *_as_for_a_label("privacy"),
    *_as_for_a_label("quality", section=RELATED),
    Table("confounds", RATED, RELATED, scores.confound_display, quiet=True),
)
# fmt: on


def entries_among(study: str, files: Iterable[str | Path]) -> list[Table | Figure]:
    """Those that these files of a study hold."""
    made = {f"{path.parent.name}/{path.name}" for path in map(Path, files)}
    entries = SCORE_ENTRIES if "tables/agreement.html" in made else ENTRIES
    return [e for e in entries if study in e.studies and made.issuperset(e.files())]


def by_name(tables: Iterable[str | Path]) -> dict[str, Path]:
    return {path.stem: path for path in map(Path, tables) if path.suffix in (".tsv", ".parquet")}
