"""`snakemake publish` in a checkout that its user has edited and littered."""

import hashlib
import json
import shutil
import zipfile

import pytest
import yaml

from marked_corpus import MARK, members_holding, read_members, write_marked_corpus
from voxaudit.workflow.sources import archived_files
from workflows import ROOT, run_snakemake

pytestmark = pytest.mark.workflow
LITTER = (
    "config/config.yaml",
    "config/papers.yaml",
    "config/manifest.csv",
    "workflow/scripts/my_analysis.py",
    "workflow/scripts/voxaudit/notes.txt",
    "workflow/envs/notes.txt",
    "results/audit/tables/stale.tsv",
    "results/audit/figures/mine.png",
    "results/audit/figures/fairness_heatmaps/mine.png",
    "results/nusd/tables/table2.tsv",
    "results/paper/mine.docx",
)
OWN_RULE = """
rule mine:
    output: "<results>/audit/tables/my_counts.tsv", "<results>/audit/my_people.tsv"
    shell: "echo n > {output[0]:q}; echo who > {output[1]:q}"
"""


@pytest.fixture(scope="module")
def config(tmp_path_factory):
    config = write_marked_corpus(tmp_path_factory.mktemp("data"))
    config["audit"]["encoders"] = {"wav2vec2": f"/{MARK}/model"}
    return config | {"publish": {"min_speakers": 1}}  # so that every result is there to search


@pytest.fixture(scope="module")
def project(tmp_path_factory, config):
    project = tmp_path_factory.mktemp(MARK)
    for name, path in archived_files(ROOT).items():
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, project / name)
    with (project / "slurm/config.yaml").open("a", encoding="utf-8") as profile:
        profile.write(f"apptainer-args: --bind /{MARK}\n")
    with (project / "workflow/Snakefile").open("a", encoding="utf-8") as snakefile:
        snakefile.write(OWN_RULE)
    for name in LITTER:
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).write_text(f"# {MARK}\n", encoding="utf-8")
    run_snakemake(project, config, "publish", "paper", root=project)
    return project


@pytest.fixture(scope="module")
def members(project):
    return read_members(project / "results/publication.zip")


def test_no_member_holds_an_id_a_file_name_or_a_path(project, members):
    assert MARK in (project / "results/audit/recordings.tsv").read_text(encoding="utf-8")
    assert members_holding(members, MARK, project.parent, ROOT / "workflow") == []
    # The search does see into figures, and into their metadata.
    assert "published/audit/figures/figure1_cohorts.pdf" in members_holding(members, "female")
    assert "published/audit/figures/figure1_cohorts.png" in members_holding(members, "Matplotlib")
    paper = {f"published/paper/{name}" for name in ("paper.docx", "figures/figure1.svg")}
    assert paper < set(members_holding(members, "recordings in the corpus", "Gender: female"))


def test_it_holds_every_aggregate_and_no_other_result(project, members):
    results = project / "results"
    written = [*results.glob("*/tables/*"), *results.glob("*/figures/**/*.p[dn][fg]")]
    written += results.glob("paper/**/*.*")
    expected = {
        f"published/{path.relative_to(results)}": path.read_bytes()
        for path in [*written, results / "report.html", *results.glob("report/*")]
        if str(path.relative_to(project)) not in LITTER and not path.name.startswith(".")
    }
    assert {n: c for n, c in members.items() if n.startswith("published/")} == expected
    assert "published/audit/tables/my_counts.tsv" in expected
    assert (results / "audit/my_people.tsv").exists()
    written_here = {"README.md", "SHA256SUMS", "provenance.json", "config/config.yaml"}
    assert set(members) - set(expected) == {*archived_files(ROOT), *written_here}


def test_the_checksums_cover_every_member(members):
    sums = dict(line.split("  ")[::-1] for line in members["SHA256SUMS"].decode().splitlines())
    others = {name: content for name, content in members.items() if name != "SHA256SUMS"}
    assert sums == {name: hashlib.sha256(content).hexdigest() for name, content in others.items()}


def test_unpacked_and_pointed_at_a_moved_corpus_it_gives_the_same_tables(
    tmp_path, project, members
):
    unpacked = tmp_path / "unpacked"
    with zipfile.ZipFile(project / "results/publication.zip") as archive:
        archive.extractall(unpacked)
    config = yaml.safe_load(members["config/config.yaml"])
    assert "`audit.corpus.path`" in members["README.md"].decode()
    config["audit"]["corpus"]["path"] = write_marked_corpus(tmp_path)["audit"]["corpus"]["path"]
    # The slow tests compare every table of both studies.
    run_snakemake(unpacked, config, "results/audit/tables/grid.tsv", root=unpacked)
    grid = (unpacked / "results/audit/tables/grid.tsv").read_bytes()
    assert grid == members["published/audit/tables/grid.tsv"]


def test_snakemakes_own_report(project, config):
    run_snakemake(project, config, "--report", project / "report.zip", root=project)
    report = read_members(project / "report.zip")
    assert members_holding(report, "Keep this report private")
    assert any(name.endswith("figure1_cohorts.png") for name in report)


def test_an_edit_to_a_source_that_no_rule_imports_rebuilds_the_archive(project, config, members):
    idle = run_snakemake(project, config, "publish", "--dry-run", root=project)
    assert "Nothing to be done" in idle.output
    name = "workflow/scripts/voxaudit/cli.py"
    (project / name).write_bytes(members[name] + b"# edited\n")
    assert run_snakemake(project, config, "publish", root=project).jobs == {"publish": 1}
    rebuilt = read_members(project / "results/publication.zip")
    changed = {member for member in rebuilt if rebuilt[member] != members[member]}
    assert changed == {name, "provenance.json", "SHA256SUMS"}
    before, after = (json.loads(each["provenance.json"]) for each in (members, rebuilt))
    assert {key for key in before if before[key] != after[key]} == {"code_sha256"}
