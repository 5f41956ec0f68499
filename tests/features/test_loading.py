import subprocess
import sys

import pytest

from voxaudit.features.loading import load_baseline
from voxaudit.features.names import BASELINES


def imported_by(code):
    script = f"{code}\nimport sys; print(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", script], text=True).split())


@pytest.mark.parametrize("name", BASELINES)
def test_every_baseline_names_its_values(name, vowel):
    extract, columns = load_baseline(name)
    assert len(extract(vowel(0.5))["all"]) == len(set(columns))


def test_an_mfcc_job_waits_for_no_other_features_library():
    code = "from voxaudit.features import loading, shards; loading.load_baseline('mfcc')"
    assert not imported_by(code) & {"opensmile", "torch", "transformers"}


def test_the_snakefiles_tables_import_nothing_heavy():
    code = "import voxaudit.features.names, voxaudit.nusd.catalogue, voxaudit.nusd.sweep"
    assert not imported_by(code) & {"numpy", "pandas", "torch", "transformers"}
