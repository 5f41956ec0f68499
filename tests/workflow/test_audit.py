"""One audit through Snakemake, to its report, and then what each kind of change redoes.

The tests share a copy of the workflow and its results, and run in this order.
"""

import os
import re
import shutil
import subprocess

import pandas as pd
import pytest

from corpus_fixtures import small_audit, write_manifest, write_voice
from reports import Page, check_pages, pages_in, source_of
from voxaudit.tables import read_table
from workflows import copy_workflow, run_snakemake

pytestmark = pytest.mark.workflow
SITE = r"<script>alert(1)</script> 100% $a_b$ {x} \ &"
TABLE_2 = "results/audit/tables/table2_performance.tsv"
TABLE_4 = "results/audit/tables/table4_subgroups.tsv"
AUDIO_AND_FEATURES = {"prepare_audio", "extract_baseline", "join_features"}


class Project:
    def __init__(self, folder):
        self.folder, self.results = folder, folder / "results"
        copy_workflow(folder)
        # Two in three of the ill women do not sound it.
        self.manifest = write_manifest(
            folder / "corpus", 128, audible=lambda r: r["gender"] == "male" or r["number"] % 3 == 0
        )
        self.edit_manifest(lambda t: t.assign(site=[[SITE, "=1+1"][i // 8 % 2] for i in t.index]))
        self.config = small_audit(self.manifest, subgroups=["gender", "age_group", "site"])
        self.config["shards"] = 2
        self.run()

    def run(self, *arguments, **changes):
        self.config["audit"].update(changes)
        return run_snakemake(self.folder, self.config, *arguments, root=self.folder)

    def planned(self, *targets, **sections):
        config = self.config | sections
        return run_snakemake(self.folder, config, *targets, "-n", root=self.folder).planned

    def edit_manifest(self, change):
        change(pd.read_csv(self.manifest)).to_csv(self.manifest, index=False)

    def planned_after_editing(self, module, *targets):
        path = self.folder / "workflow/scripts/voxaudit" / module
        source = path.read_text(encoding="utf-8")
        path.write_text(f"{source}\nprint(end='')\n", encoding="utf-8")
        try:
            return set(self.planned(*targets))
        finally:
            path.write_text(source, encoding="utf-8")


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return Project(tmp_path_factory.mktemp("audit"))


def installed(program):
    """CI installs these, and there a missing one is a failure."""
    if not (shutil.which(program) or os.environ.get("CI")):
        pytest.skip(f"{program} is not installed")
    return program


def test_results_have_their_public_paths_and_columns(project):
    audit = project.results / "audit"
    recordings = read_table(audit / "recordings.tsv")
    assert list(recordings)[:6] == ["recording", "speaker", "seconds", "gender", "age", "ill"]
    features = pd.read_parquet(audit / "features/mfcc/all.parquet")
    assert list(features.index) == list(recordings["recording"])
    cell = read_table(audit / "predictions/ill/imbalanced/mfcc/all/svm/50.tsv")
    assert list(cell) == ["recording", "speaker", "set", "truth", "score", "predicted"]
    assert len(cell) == 39
    assert "two labels" in (audit / "tables/table3_depression.tex").read_text()
    assert {SITE, "=1+1"} < set(read_table(project.folder / TABLE_4)["group"])


def test_the_nested_choice_has_one_set_of_figures(project):
    nested, overall = (
        read_table(project.results / f"audit/tables/{n}.tsv") for n in ("nested", "overall")
    )
    columns = ["metric", "value", "low", "high"]
    assert nested[columns].equals(overall.query("headline")[columns].reset_index(drop=True))


def test_the_latex_tables_compile(project, tmp_path):
    tables = sorted((project.results / "audit/tables").glob("*.tex"))
    body = "\n\\clearpage\n".join(path.read_text(encoding="utf-8") for path in tables)
    source = f"\\documentclass{{article}}\\usepackage{{booktabs}}\\begin{{document}}\n{body}"
    (tmp_path / "paper.tex").write_text(f"{source}\\end{{document}}\n", encoding="utf-8")
    command = [installed("pdflatex"), "-halt-on-error", "-interaction=nonstopmode", "paper.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert len(tables) > 6
    assert done.returncode == 0, done.stdout[-2000:]


def test_in_a_browser_the_report_finds_the_planted_gap_and_names_nobody(project, tmp_path):
    everything = re.sub(r'src="[^"]*"', "", source_of(project.results))
    assert not re.search(rf"\b[rs]\d\d\d\b|{project.folder}", everything)
    page = (project.results / "report.html").read_text(encoding="utf-8")
    probe = """<script>onload = () => document.title = [
        [...document.images].filter(image => image.naturalWidth > 0).length, document.images.length,
        document.scripts.length, performance.getEntriesByType("resource").length,
        document.querySelector(".trust").getBoundingClientRect().bottom < 768,
        ...[...document.querySelectorAll(".verdict")].map(verdict => verdict.innerText),
    ].join("|")</script>"""
    (tmp_path / "alone.html").write_text(page + probe, encoding="utf-8")
    command = [
        *(installed("chromium"), "--headless", "--disable-gpu", "--disable-quic", "--no-first-run"),
        *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
        *(["--no-sandbox"] if os.geteuid() == 0 else []),
        *(
            f"--user-data-dir={tmp_path / 'profile'}",
            "--window-size=1366,768",
            "--dump-dom",
            (tmp_path / "alone.html").as_uri(),
        ),
    ]
    dom = subprocess.run(command, capture_output=True, text=True, timeout=180, check=True).stdout
    shown, images, scripts, requests, fits, works, _, fails, leaks = re.search(
        "<title>(.*)</title>", dom
    )[1].split("|")
    assert int(shown) == int(images) > 3
    assert (scripts, requests, fits) == ("1", "0", "true")
    assert works == "Holds."
    assert fails.startswith("It ") and "women" in fails
    assert leaks == "Yes, the speaker can be identified."


def test_the_main_page_is_short_and_the_linked_pages_hold_every_table(project):
    check_pages(pages := pages_in(project.results))
    assert "Table II" in Page(pages["report/replication.html"]).text
    linked = "".join(source for path, source in pages.items() if path != "report.html")
    for path in project.results.glob("audit/tables/*.html"):
        table = path.read_text(encoding="utf-8")
        assert table in linked or "<table>" not in table, path.name


def test_with_no_change_nothing_runs(project):
    assert project.run().jobs == {}


def test_a_comment_in_the_library_redoes_nothing_and_a_plots_code_only_what_is_drawn(project):
    for path in (project.folder / "workflow/scripts/voxaudit").rglob("*.py"):
        path.write_text(f"{path.read_text(encoding='utf-8')}# A comment.\n", encoding="utf-8")
    assert project.planned_after_editing("workflow/job.py") == set()
    drawing = {"render_audit", "render_replication", "report", "all"}
    assert project.planned_after_editing("report/figures/paper.py") == drawing


def test_a_classifier_redoes_no_features(project):
    tuned = project.config["audit"] | {"classifier_settings": {"svm": {"C": [3]}}}
    for jobs in (
        project.planned_after_editing("audit/classifiers/svm.py"),
        project.planned(audit=tuned),
    ):
        assert {"audit_fit", "audit_cells", "cross_validate", "report"} <= set(jobs)
        assert AUDIO_AND_FEATURES.isdisjoint(jobs)


def test_denoising_or_an_imported_module_redoes_all_that_depends_on_it(project):
    downstream = {*AUDIO_AND_FEATURES, "audit_fit", "evaluate", "report"}
    assert downstream <= set(project.planned(audit=project.config["audit"] | {"denoise": True}))
    assert downstream <= project.planned_after_editing("audio/clean.py")
    jobs = project.planned_after_editing("features/mfcc.py")
    assert downstream - jobs == {"prepare_audio"}


def test_new_subgroups_redo_tables_and_no_predictions(project):
    jobs = project.run(TABLE_4, age_cutoff=60, subgroups=["age_group"]).jobs
    assert {*AUDIO_AND_FEATURES, "audit_fit"}.isdisjoint(jobs)
    assert set(read_table(project.folder / TABLE_4)["group"]) == {"60 or under", "over 60"}
    later = project.planned()
    assert {"render_replication", "evaluate"} <= set(later)
    assert {*AUDIO_AND_FEATURES, "audit_fit", "cross_validate"}.isdisjoint(later)


def test_a_seed_added_runs_alone_and_one_removed_leaves_the_aggregates(project):
    aggregates = {"grid_tables": 1}
    assert project.run(TABLE_2, seeds=[0, 50, 7]).jobs == {"audit_fit": 1, **aggregates}
    assert read_table(project.folder / TABLE_2)["splits"].item() == 3
    assert project.run(TABLE_2, seeds=[7]).jobs == aggregates
    assert read_table(project.folder / TABLE_2)["splits"].item() == 1


def test_a_recording_added_or_replaced_redoes_its_shard(project):
    stored = project.results / "audit/features/mfcc/all.parquet"
    before = pd.read_parquet(stored)
    replaced = project.manifest.parent / "audio/r005.wav"
    write_voice(replaced, 999)
    os.utime(replaced, (0, 0))  # as a file restored from a backup is: older than the results
    jobs = project.run(TABLE_2).jobs
    assert [jobs[rule] for rule in (*AUDIO_AND_FEATURES, "audit_fit")] == [1] * 4
    assert list(before.index[(pd.read_parquet(stored) != before).any(axis=1)]) == ["r005"]

    write_voice(project.manifest.parent / "new.wav", 1000)
    row = pd.DataFrame([{"recording": "new", "speaker": "new", "path": "new.wav", "ill": 0}])
    project.edit_manifest(lambda table: pd.concat([row, table]))
    jobs = project.run(stored.relative_to(project.folder)).jobs
    assert [jobs[rule] for rule in AUDIO_AND_FEATURES] == [1] * 3
    assert list(pd.read_parquet(stored).index) == ["new", *before.index]


def test_new_labels_redo_no_audio_and_shuffled_ones_get_no_claim(project):
    project.run(
        "results/audit/work/extracted/pieces/mfcc/0.npz",
        "results/audit/work/extracted/pieces/mfcc/1.npz",
    )
    project.edit_manifest(
        lambda t: t.assign(ill=t["ill"].sample(frac=1, random_state=0).to_numpy())
    )
    jobs = project.run(subgroups=["gender", "age_group"], replication=False).jobs
    assert {"prepare_audio", "extract_baseline", "audit_fit", "audit_cells"}.isdisjoint(jobs)
    assert jobs["cross_validate"] == 1
    page = (project.results / "report.html").read_text(encoding="utf-8")
    assert re.findall('class="verdict">(.*?)<', page)[::2] == ["Not shown.", "Cannot be said."]
    assert "gap found" not in source_of(project.results)
    assert "does not show that any of the features carries the label" in page
    assert 'class="rival"' not in page


def test_without_the_replication_the_report_says_nothing_of_it(project):
    pages = pages_in(project.results)
    pages.pop("report/replication.html", None)  # an earlier run's, to which no link may lead
    check_pages(pages)
    page = "".join(pages.values())
    assert not re.search(r"(?i)replicat|70/30|Table II", re.sub(r'src="[^"]*"', "", page))
