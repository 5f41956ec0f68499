import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
import snakemake.cli
import yaml
from hatchling.builders.wheel import WheelBuilder

from voxaudit.cli import main
from voxaudit.workflow.config import load_schema, resolve_config
from voxaudit.workflow.sources import SCRIPTS, archived_files
from workflows import ROOT

SCHEMA = load_schema(ROOT / "workflow" / "schemas")


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "no_profiles"))
    monkeypatch.delenv("SNAKEMAKE_PROFILE", raising=False)


@pytest.fixture
def options(monkeypatch):
    """What Snakemake is asked to do by `voxaudit run ARGUMENTS`."""

    def parse(*arguments):
        asked = []
        monkeypatch.setattr(snakemake.cli, "args_to_api", lambda given, _: not asked.append(given))
        assert main(["run", *arguments]) == 0
        return asked[0]

    return parse


def test_init_writes_a_config_with_the_papers_settings_and_the_profile():
    assert main(["init"]) == 0
    assert Path("slurm/config.yaml").read_bytes() == (ROOT / "slurm/config.yaml").read_bytes()
    text = Path("config/config.yaml").read_text(encoding="utf-8")
    assert {key: list(value) for key, value in yaml.safe_load(text).items()} == {
        "audit": ["corpus"]
    }

    uncommented = yaml.safe_load(re.sub(r"^( *)# ", r"\1", text, flags=re.MULTILINE))
    corpora = {study: {"corpus": uncommented[study]["corpus"]} for study in ("audit", "nusd")}
    assert uncommented == resolve_config(corpora, SCHEMA)


def test_init_never_overwrites(capsys):
    Path("config").mkdir()
    Path("config/config.yaml").write_text("mine", encoding="utf-8")
    assert main(["init"]) == 0
    assert Path("config/config.yaml").read_text(encoding="utf-8") == "mine"
    assert "Kept config/config.yaml, which exists.\nWrote slurm/" in capsys.readouterr().out


def test_init_says_what_is_in_its_way(capsys):
    Path("config").write_text("mine", encoding="utf-8")
    assert main(["init"]) == 1
    assert "config/config.yaml cannot be written" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "cores", "jobs"),
    [
        ([], snakemake.cli.parse_cores("all"), None),
        (["-nc7"], 7, None),
        (["check", "--cores=7"], 7, None),
        (["-j", "7"], None, 7),
        (["--profile", "laptop"], 7, None),
    ],
)
def test_all_cores_unless_the_user_sets_a_limit(options, arguments, cores, jobs):
    Path("laptop").mkdir()
    Path("laptop/config.yaml").write_text("cores: 7", encoding="utf-8")
    given = options(*arguments)
    assert (given.cores, given.jobs) == (cores, jobs)


def test_arguments_reach_snakemake_as_they_are(options):
    given = options("--forcerun", "report", "--", "check", "a b")
    assert (list(given.forcerun), given.targets) == (["report"], ["check", "a b"])


@pytest.mark.parametrize(
    ("arguments", "loggers"), [([], ["voxaudit"]), (["--verbose"], []), (["--quiet"], [])]
)
def test_the_display_is_on_unless_snakemakes_output_is_asked_for(options, arguments, loggers):
    assert options(*arguments).logger == loggers


def test_a_dotted_key_sets_a_nested_one(options):
    entries = [
        "audit.seeds=[1, 2]",
        "audit.corpus.label=a: b, c",
        "audit.denoise=false",
        "shards=2",
    ]
    given = snakemake.cli.parse_config(options("--config", *entries).config)
    given["audit"]["corpus"] |= {"format": "manifest", "path": "1"}
    config = resolve_config(given, SCHEMA)
    assert config["audit"]["corpus"].items() >= {"label": "a: b, c", "path": "1"}.items()
    assert (config["audit"]["seeds"], config["audit"]["denoise"], config["shards"]) == (
        [1, 2],
        False,
        2,
    )


@pytest.mark.parametrize("arguments", [["--profile", "slurm"], ["--profile=slurm"]])
def test_the_users_slurm_profile_comes_before_ours(options, arguments):
    assert options(*arguments).executor == "slurm"
    Path("slurm").mkdir()
    Path("slurm/config.yaml").write_text("jobs: 7", encoding="utf-8")
    assert options(*arguments).jobs == 7


def test_another_snakefile_is_refused(capsys):
    Path("Snakefile").touch()
    assert main(["run", "-s", "Snakefile"]) == 1
    assert "call snakemake itself" in capsys.readouterr().err


def test_the_help_is_one_screen_of_real_options(capsys):
    assert main(["run", "check", "--help"]) == 0
    ours = capsys.readouterr().out
    assert len(ours.splitlines()) < 24 and max(map(len, ours.splitlines())) <= 80
    with pytest.raises(SystemExit):
        main(["run", "--help", "--verbose"])
    option = r"(?<= )--?[a-z][a-z-]*"
    assert set(re.findall(option, ours)) < set(re.findall(option, capsys.readouterr().out))


def test_a_mistyped_option_is_one_line(capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["run", "--corse", "2"])
    sentence = "voxaudit: unrecognized arguments: --corse; see `voxaudit run --help`.\n"
    assert capsys.readouterr().err == sentence


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """Unpacked, as pip would leave it."""
    folder = tmp_path_factory.mktemp("wheel")
    (built,) = WheelBuilder(str(ROOT)).build(directory=str(folder), versions=["standard"])
    with zipfile.ZipFile(built) as archive:
        archive.extractall(folder)
    return folder


def python_with(wheel, *arguments):
    variables = {**os.environ, "PYTHONPATH": str(wheel)}
    return subprocess.run(
        [sys.executable, *arguments], env=variables, capture_output=True, text=True
    )


def test_the_wheel_holds_what_an_archive_needs_and_the_library_once(wheel):
    assert [path.relative_to(wheel) for path in wheel.rglob("cli.py")] == [Path("voxaudit/cli.py")]
    code = (
        "from voxaudit.workflow.sources import *\n"
        "for name, path in archived_files(project_root()).items(): print(name, path, sep='\\t')"
    )
    files = dict(line.split("\t") for line in python_with(wheel, "-c", code).stdout.splitlines())
    assert files.keys() == archived_files(ROOT).keys()
    for name in ("voxaudit/cli.py", "snakemake_logger_plugin_voxaudit/__init__.py"):
        assert files[f"{SCRIPTS}/{name}"] == str(wheel / name)


def test_snakemake_finds_the_wheels_plugin_without_importing_the_library(wheel):
    code = (
        "import sys, snakemake.cli\n"
        "snakemake.cli.parse_args(['--logger', 'voxaudit'])\n"
        "print(sys.modules['snakemake_logger_plugin_voxaudit'].__path__, 'voxaudit' in sys.modules)"
    )
    done = python_with(wheel, "-c", code)
    assert done.stdout == f"['{wheel}/snakemake_logger_plugin_voxaudit'] False\n", done.stderr


def test_the_wheel_plans_the_demo_and_after_init_the_users_config(wheel):
    def voxaudit(*arguments):
        done = python_with(wheel, "-m", "voxaudit.cli", *arguments)
        return done.returncode, done.stdout + done.stderr

    code, output = voxaudit("run", "--dry-run", "--verbose")
    assert code == 0, output
    assert str(wheel / "voxaudit/bundle/workflow/profiles/default") in output
    assert "format=pitt" in output
    assert "format=daic-woz" in output

    assert voxaudit("init")[0] == 0
    with Path("config/config.yaml").open("a", encoding="utf-8") as config:
        config.write("shard: 3\n")
    code, output = voxaudit("run")
    assert code == 1
    assert "unknown key `shard`; did you mean `shards`?" in output
