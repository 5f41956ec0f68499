import docx
import pytest

from voxaudit.errors import InputError
from voxaudit.publish.archive import private_names, require_anonymous
from voxaudit.publish.control import archived_results

CORPUS = {
    "recordings": {"recording": ["001-0", "303", "10000"], "speaker": ["pat_17", "7", "control"]},
    "audio": {"303": {"source": {"path": "/data/clinic/anna.wav"}}},
}


def check(folder, name, text):
    if name.endswith(".docx"):
        document = docx.Document()
        document.add_table(1, 1).cell(0, 0).text = text
        document.save(folder / name)
    else:
        (folder / name).write_text(text, encoding="utf-8")
    require_anonymous({name: folder / name}, private_names([CORPUS], ["/data/clinic"]))


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.tsv", "speaker\tscore\n7\t0.5\n", "`speaker` column"),
        ("a.tsv", "group\tn\npat_17\t1\n", "'pat_17'"),
        ("a.html", "<p>A copy of recording 001-0.</p>", "'001-0'"),
        ("a.tex", "cannot read anna.wav", "'anna.wav'"),
        ("a.tex", r"Site: pat\_\allowbreak{}17 & 1", "'pat_17'"),
        ("a.bib", "note = {anna.wav}", "'anna.wav'"),
        ("a.svg", "<text>pat&#95;17</text>", "'pat_17'"),
        ("a.docx", "Site: pat_17", "'pat_17'"),
        ("a.html", "<p>/data/clinic/labels.csv</p>", "'/data/clinic'"),
    ],
)
def test_private_results_are_refused(tmp_path, name, text, cause):
    with pytest.raises(InputError, match=f"{name}: .*{cause}"):
        check(tmp_path, name, text)


def test_coincidences_pass(tmp_path):
    check(tmp_path, "a.tsv", "speakers\tgroup\tinterval\n303\tcontrol\t0.001-0.5\n10000\t7\t\n")
    check(tmp_path, "a.docx", "303 controls")


def test_only_the_given_results_and_the_figures_in_their_folders_are_archived(tmp_path):
    public = ["audit/figures/x/a.pdf", "audit/figures/x/a.png", "nusd/tables/a.tsv", "report.html"]
    for name in [*public, "audit/figures/x/.snakemake_timestamp", "audit/recordings.tsv"]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    given = [str(tmp_path / name) for name in ("audit/figures/x", *public[2:])]
    assert archived_results(given, tmp_path) == {f"published/{n}": tmp_path / n for n in public}
