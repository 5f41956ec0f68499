import pytest
from voxaudit.publish.results import aggregates

from voxaudit.errors import InputError
from voxaudit.publish.archive import private_names, require_anonymous

CORPUS = {
    "recordings": {"recording": ["001-0", "303", "10000"], "speaker": ["pat_17", "7", "control"]},
    "audio": {"303": {"source": {"path": "/data/clinic/anna.wav"}}},
}


def check(folder, name, text):
    (folder / name).write_text(text, encoding="utf-8")
    require_anonymous({name: folder / name}, private_names([CORPUS], ["/data/clinic"]))


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.tsv", "speaker\tscore\n7\t0.5\n", "`speaker` column"),
        ("a.tsv", "group\tn\npat_17\t1\n", "'pat_17'"),
        ("a.html", "<p>A copy of recording 001-0.</p>", "'001-0'"),
        ("a.tex", "cannot read anna.wav", "'anna.wav'"),
        ("a.html", "<p>/data/clinic/labels.csv</p>", "'/data/clinic'"),
    ],
)
def test_private_results_are_refused(tmp_path, name, text, cause):
    with pytest.raises(InputError, match=f"{name}: .*{cause}"):
        check(tmp_path, name, text)


def test_coincidences_pass(tmp_path):
    check(tmp_path, "a.tsv", "speakers\tgroup\tinterval\n303\tcontrol\t0.001-0.5\n10000\t7\t\n")


def test_only_tables_figures_and_the_report_are_aggregates():
    public = ["results/audit/figures/x", "results/nusd/tables/a.tsv", "results/report.html"]
    private = ["results/audit/recordings.tsv", "results/nusd/work/tables/a.tsv", "logs/a.log"]
    assert aggregates([*private, *public, "results/audit/tables/{table}.tsv"]) == public
