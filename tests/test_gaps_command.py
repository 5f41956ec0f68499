import subprocess
import sys

import pandas as pd
import pytest
from scipy.special import expit

from stats.synthetic import scored
from voxaudit.cli import main
from voxaudit.evaluation.command import read_predictions
from voxaudit.report.figures.gaps import MAX_PAIRS, draw_calibration, draw_gaps
from voxaudit.stats.calibration import calibration_curves
from voxaudit.stats.gaps import gap_table
from voxaudit.tables import read_table

FRAME = scored(shift=1.3).assign(score=lambda f: expit(f.score).round(4))


def saved(frame, folder, name="predictions.csv"):
    frame.to_csv(folder / name, index=False)
    return folder / name


def test_the_command_gives_the_functions_table_without_importing_torch(tmp_path):
    script = (
        "import sys; from voxaudit.cli import main; code = main();"
        "sys.exit(code or ' '.join({'torch', 'snakemake'} & set(sys.modules)) or 0)"
    )
    out = tmp_path / "new folder" / "audit"
    arguments = ["gaps", saved(FRAME, tmp_path), "--by", "gender", "--by", "site", "--out", out]
    done = subprocess.run(
        [sys.executable, "-c", script, *arguments], capture_output=True, text=True, check=False
    )
    assert (done.returncode, done.stderr) == (0, "")
    expected = gap_table(FRAME, ["gender", "site"])
    pd.testing.assert_frame_equal(read_table(out / "gaps.tsv"), expected)
    assert list(expected.columns[:11]) == [
        *("attribute", "metric", "group_a", "group_b", "n_a", "n_b"),
        *("gap", "low", "high", "p", "p_holm"),
    ]
    assert f"gender: specificity is {expected.value_a[1]:.1%} for female" in done.stdout
    assert "does better than chance" in done.stdout and "fair" not in done.stdout
    for figure in ("gaps", "calibration"):
        assert (out / f"{figure}.png").read_bytes().startswith(b"\x89PNG")


def test_a_bare_table_with_no_signal_claims_nothing_and_clears_an_old_figure(tmp_path, capsys):
    frame = scored(separation=0)[["truth", "predicted", "gender"]]
    frame["odd"] = ["=1+1", r"$\frac{$", "<script>", "NA"] * 50
    assert main(["gaps", str(saved(FRAME, tmp_path)), "--by", "site", "--out", str(tmp_path)]) == 0
    assert (tmp_path / "calibration.png").exists()
    by = ["--by", "Gender", "--by", "odd", "--primary", "gender", "UAR"]
    assert main(["gaps", str(saved(frame, tmp_path)), *by, "--out", str(tmp_path)]) == 0
    printed = " ".join(capsys.readouterr().out.split())
    for words in ("not shown to do better", "No gap was found", "no speaker column", "odd: 50"):
        assert words in printed
    gaps = read_table(tmp_path / "gaps.tsv")
    assert list(gaps.family[:3]) == ["secondary", "secondary", "primary"]
    assert {"=1+1", "<script>"} <= {*gaps.group_a, *gaps.group_b}
    assert "\t=1+1" not in (tmp_path / "gaps.tsv").read_text()
    assert not (tmp_path / "calibration.png").exists()


@pytest.mark.parametrize("name", ["european.csv", "book.xlsx"])
def test_a_table_as_people_save_it_reads_as_the_clean_one(tmp_path, name):
    messy = FRAME.assign(
        truth=FRAME.truth.map({1: "Yes", 0: "no"}),
        predicted=FRAME.predicted.astype(bool),
        gender=[g[0].upper() if i % 2 else g.title() for i, g in enumerate(FRAME.gender)],
    ).rename(columns=lambda column: f" {column.title()}")
    if name.endswith("xlsx"):
        messy.to_excel(tmp_path / name, index=False, startrow=2, startcol=1)
    else:
        text = messy.to_csv(sep=";", decimal=",", index=False, lineterminator="\r\n")
        (tmp_path / name).write_text(f"My model\r\n\r\n{text}", encoding="utf-8-sig", newline="")
    clean = read_predictions(saved(FRAME, tmp_path), ["gender*site"])
    read = read_predictions(tmp_path / name, ["gender*site"])
    pd.testing.assert_frame_equal(read.reset_index(drop=True), clean.reset_index(drop=True))


def test_ids_stay_text_and_numbered_groups_are_in_numeric_order(tmp_path):
    frame = pd.DataFrame({"speaker": ["007", "7", "1e3", "1000", "NA"], "truth": [1, 1, 0, 0, 0]})
    frame = frame.assign(predicted=1, ward=["10", "9.0", "none", "", "NA"])
    read = read_predictions(saved(frame, tmp_path), ["ward"])
    assert list(read.speaker) == list(frame.speaker)
    assert list(read.ward.cat.categories) == ["9", "10", "none"]


def with_cell(column, text):
    return FRAME.assign(**{column: FRAME[column].astype(str).mask(FRAME.index == 3, text)})


@pytest.mark.parametrize(
    ("frame", "options", "message"),
    [
        (with_cell("truth", "2"), [], "row 5, column 'truth'"),
        (with_cell("predicted", "0.7"), [], "row 5, column 'predicted'"),
        (with_cell("score", ""), [], "row 5, column 'score'"),
        (with_cell("speaker", ""), [], "row 5, column 'speaker'"),
        (with_cell("gender", "1"), [], "code with no key"),
        (FRAME.assign(truth=1), [], "both classes"),
        (FRAME[:0], [], "both classes"),
        (FRAME.drop(columns=["predicted", "score"]), [], "'predicted'"),
        (FRAME, ["--by", "gender*sight"], "nearest: site"),
        (FRAME, ["--by", "speaker"], "more than 100 groups"),
        (FRAME, ["--primary", "gender", "recall"], "primary contrast"),
    ],
)
def test_bad_input_gets_one_line_and_no_results(tmp_path, capsys, frame, options, message):
    table, out = str(saved(frame, tmp_path)), tmp_path / "out"
    assert main(["gaps", table, "--by", "gender", *options, "--out", str(out)]) == 1
    [line] = capsys.readouterr().err.splitlines()
    assert table in line and message in line
    assert not out.exists()


@pytest.mark.usefixtures("unrendered")
def test_the_input_is_never_overwritten(tmp_path, capsys):
    table = saved(FRAME, tmp_path, "groups.tsv")
    before = table.read_bytes()
    for out in (tmp_path, table):
        assert main(["gaps", str(table), "--by", "gender", "--out", str(out)]) == 1
        assert "choose another --out" in capsys.readouterr().err
    assert table.read_bytes() == before


def test_crowded_figures_keep_the_findings_and_say_what_they_leave_out():
    frame = FRAME.assign(ward=FRAME.index % 8)
    figure = draw_gaps(gap_table(frame.drop(columns="score"), ["ward", "gender"], permutations=100))
    labels = [label.get_text() for label in figure.axes[0].get_yticklabels()]
    assert len(labels) == MAX_PAIRS and labels[-1] == "gender\nfemale − male"
    assert f"{MAX_PAIRS} of 29 pairs" in figure.get_suptitle()
    assert (
        "7 of 8 groups" in draw_calibration(calibration_curves(frame, "ward")).axes[0].get_title()
    )


@pytest.mark.parametrize("name", ["recording", "model", "headline"])
@pytest.mark.usefixtures("unrendered")
def test_a_column_may_have_a_name_that_voxaudit_uses_too(tmp_path, name):
    frame = FRAME.rename(columns={"site": name})
    assert main(["gaps", str(saved(frame, tmp_path)), "--by", name, "--out", str(tmp_path)]) == 0
    pd.testing.assert_frame_equal(read_table(tmp_path / "gaps.tsv"), gap_table(frame, [name]))
