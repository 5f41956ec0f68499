"""The `voxaudit` command. A subcommand imports what it needs only when it runs."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from voxaudit import __version__
from voxaudit.errors import InputError

# The options that say what a table's own values mean.
CODING = {
    "positive": "the value of truth that means a patient, unless it is 1, yes or true",
    "negative": "the value that means a control, if there is a third, which is then left out",
    "female": "the code for a woman in the column gender or sex",
    "male": "the code for a man",
}


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="voxaudit", description="Audit a model that screens for a condition from speech."
    )
    parser.add_argument("--version", action="version", version=f"voxaudit {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    _add_workflow(commands)
    _add_tables(commands)
    _add_saved(commands)
    argv = list(sys.argv[1:] if argv is None else argv)
    # What follows `run` is the launcher's to read, `--help` and `--` included.
    ours = 1 if argv[:1] == ["run"] else len(argv)
    arguments = parser.parse_args(argv[:ours], argparse.Namespace(passed_on=argv[ours:]))
    try:
        return arguments.run(arguments)
    except InputError as error:
        print(f"voxaudit: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("voxaudit: stopped.", file=sys.stderr)
        return 130


def _add_workflow(commands: Any) -> None:
    about = "write a config for your data, and slurm/config.yaml; it overwrites nothing"
    init = commands.add_parser("init", help=about, description=about)
    init.add_argument(
        "source",
        metavar="TABLE_OR_FOLDER",
        type=Path,
        nargs="?",
        help="a CSV, TSV or xlsx with a row for each recording, or a folder with a folder of "
        "audio for each class",
    )
    init.set_defaults(run=_init)
    commands.add_parser(
        "run",
        help="run the workflow here, on config/config.yaml or else on the demo; "
        "`voxaudit run --help` gives its targets and options",
    ).set_defaults(run=_run)


def _init(arguments: argparse.Namespace) -> int:
    from voxaudit.workflow.new_project import init

    for line in init(arguments.source):
        print(line)
    return 0


def _run(arguments: argparse.Namespace) -> int:
    from voxaudit.workflow.launcher import run

    return run(arguments.passed_on)


def _add_tables(commands: Any) -> None:
    table = (
        "CSV, TSV or xlsx with the columns truth, and predicted or score or both; and optionally "
        "speaker, and fold and repeat for cross-validated predictions"
    )
    evaluate = commands.add_parser(
        "evaluate",
        help="write the whole report on any model, from a table of its predictions",
        description="Judge whether a model works beyond the confounds, and for whom it fails.",
    )
    gaps = commands.add_parser(
        "gaps",
        help="find the subgroups that any model fails, from a table of its predictions",
        description="Test gaps in sensitivity, specificity, UAR and AUC between subgroups.",
    )
    about = "give the paired differences between two tables or two results folders"
    compare = commands.add_parser("compare", help=about, description=about)
    for parser in (evaluate, gaps):
        parser.add_argument(
            "table", metavar="TABLE", type=Path, help=f"{table}; or a results folder"
        )
        parser.add_argument("--model", help="which one, if the table or folder holds several")
        parser.add_argument(
            "--by",
            metavar="COLUMN",
            action="append",
            required=parser is gaps,
            help="a column of groups, or an intersection such as 'gender*age_group'; repeatable. "
            "A number with over ten values is cut into thirds",
        )
        parser.add_argument(
            "--primary",
            nargs=2,
            metavar=("COLUMN", "METRIC"),
            help="one contrast, chosen before seeing the results, to test outside Holm's family; "
            "METRIC is sensitivity, specificity, uar or auc",
        )
    for parser in (evaluate, compare):
        parser.add_argument(
            "--adjust",
            metavar="COLUMN",
            action="append",
            help="a confound; repeatable. By default age, gender, site and the other usual ones",
        )
    evaluate.add_argument(
        "--symptom",
        metavar="COLUMN",
        action="append",
        dest="symptoms",
        help="a column that is part of the condition, and so no confound; repeatable",
    )
    evaluate.add_argument("--severity", metavar="COLUMN", help="how ill each patient is")
    evaluate.add_argument("--prevalence", type=float, help="for predictive values, such as 0.05")
    evaluate.add_argument(
        "--as-score",
        action="store_true",
        help="take a truth with few values as a score. One with many numbers always is",
    )
    evaluate.add_argument("--label", metavar="COLUMN", help="for a score: 1 for a patient, else 0")
    evaluate.add_argument("--condition", metavar="TEXT", help="what it detects or rates, in words")
    evaluate.add_argument("--task", metavar="TEXT", help="what the speakers did, in words")
    for side in "ab":
        compare.add_argument(
            side, metavar=side.upper(), type=Path, help="a table or results folder"
        )
        compare.add_argument(f"--model-{side}", metavar="MODEL", help="which, if it holds several")
    for parser, run in ((evaluate, _evaluate), (gaps, _gaps), (compare, _compare)):
        parser.add_argument(
            "--out", metavar="DIR", type=Path, required=True, help="the folder for the results"
        )
        for name, meaning in CODING.items():
            parser.add_argument(
                f"--{name}", metavar="VALUE", action="append", help=f"{meaning}; repeatable"
            )
        parser.set_defaults(run=run)


def _add_saved(commands: Any) -> None:
    about = "score new recordings, for research, with what the target `model` saved"
    score = commands.add_parser("score", help=about, description=about)
    about = "fit a saved model's threshold and calibration to a new site, from a few of its people"
    adapt = commands.add_parser("adapt", help=about, description=about)
    for parser in (score, adapt):
        parser.add_argument("model", metavar="MODEL", type=Path, help="such as results/audit/model")
        parser.add_argument(
            "--encoder", metavar="FOLDER", type=Path, help="where the model's encoder has moved to"
        )
    score.add_argument(
        "audio",
        metavar="AUDIO",
        type=Path,
        nargs="+",
        help="files or folders; or a feature table, for a model that was fitted on one. A model of "
        "several tasks takes one table, with the columns speaker and task too",
    )
    score.add_argument("--out", metavar="FILE", type=Path, required=True, help="a TSV, or a .csv")
    score.set_defaults(run=_score)
    adapt.add_argument(
        "table",
        metavar="TABLE",
        type=Path,
        help="CSV, TSV or xlsx with the columns path and label, and optionally speaker; or a "
        "feature table with a label. Add task for a model of several. Controls alone are enough",
    )
    adapt.add_argument(
        "--out", metavar="FOLDER", type=Path, required=True, help="for the new model"
    )
    adapt.add_argument("--specificity", type=float, help="such as 0.95; by default the model's own")
    for name in ("positive", "negative"):
        meaning = CODING[name].replace("truth", "label")
        adapt.add_argument(
            f"--{name}", metavar="VALUE", action="append", help=f"{meaning}; repeatable"
        )
    adapt.set_defaults(run=_adapt)


def _adapt(arguments: argparse.Namespace) -> int:
    from voxaudit.saved.adapt import adapt_model

    given = {n: getattr(arguments, n) for n in ("specificity", "positive", "negative", "encoder")}
    print(adapt_model(arguments.model, arguments.table, arguments.out, **given).summary)
    return 0


def _score(arguments: argparse.Namespace) -> int:
    from voxaudit.saved.command import score

    summary, whole = score(arguments.model, arguments.audio, arguments.out, arguments.encoder)
    print(summary)
    return 0 if whole else 1


def _evaluate(arguments: argparse.Namespace) -> int:
    from voxaudit.evaluation.report import evaluate_predictions

    options = ["by", "adjust", "symptoms", "model", "severity", "prevalence", "primary"]
    options += ["as_score", "label", "condition", "task"]
    given = {name: getattr(arguments, name) for name in (*options, *CODING)}
    print(evaluate_predictions(arguments.table, arguments.out, **given).summary)
    return 0


def _compare(arguments: argparse.Namespace) -> int:
    from voxaudit.evaluation.command import compare

    models = arguments.model_a, arguments.model_b
    coding = _coding(arguments)
    print(compare(arguments.a, arguments.b, arguments.out, models, coding, arguments.adjust))
    return 0


def _gaps(arguments: argparse.Namespace) -> int:
    from voxaudit.evaluation.command import audit_table

    given = {"primary": arguments.primary, "model": arguments.model, "coding": _coding(arguments)}
    print(audit_table(arguments.table, arguments.by, arguments.out, **given))
    return 0


def _coding(arguments: argparse.Namespace) -> dict[str, list[str]]:
    return {name: values for name in CODING if (values := getattr(arguments, name))}


if __name__ == "__main__":
    sys.exit(main())
