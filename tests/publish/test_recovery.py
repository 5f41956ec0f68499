"""A reader who tries to get one planted patient back out of the archive."""

import io
import re

import docx
import numpy as np
import pandas as pd
import pytest

from corpus_fixtures import small_audit, write_voice
from marked_corpus import members_holding, read_members
from paper_checks import check_archived
from reports import check_pages, published_pages, source_of
from voxaudit.publish.control import people_files, withholding_rules
from voxaudit.report.catalogue import ENTRIES, Table
from voxaudit.tables import read_json
from workflows import run_snakemake

pytestmark = pytest.mark.workflow
# The only man among the patients. He gave five recordings, at a clinic that saw nobody else.
AGE, CLINIC = 83, "zqxjclinic"
TABLES = "published/audit/tables"


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("recovery")
    people = [
        (f"s{n}", ill, gender, 55 + n * 7 % 20, ["north", "south", "south", "north"][n % 4])
        for n, (ill, gender) in enumerate([(1, "f"), (0, "f"), (0, "m")] * 24)
    ]
    rows = pd.DataFrame([*people, *[("him", 1, "m", AGE, CLINIC)] * 5])
    rows.columns = ["speaker", "ill", "gender", "age", "site"]
    rows["path"] = [f"{n}.wav" for n in rows.index]
    for n, row in rows.iterrows():
        heard = bool(row["ill"]) != (n % 7 == 0)
        write_voice(folder / row["path"], n, ill=heard, male=row["gender"] == "m")
    rows.to_csv(folder / "manifest.csv", index=False)
    config = small_audit(
        folder / "manifest.csv",
        classifiers=["rf"],
        classifier_settings={"rf": {"n_estimators": 20}},
        subgroups=["gender", "age_group", "site"],
        seeds=[0, 50, 100],
        cross_validation={"folds": 3, "repeats": 1},
        audited=[{"feature": "mfcc", "layer": "all", "classifier": "rf"}],
    )
    return folder, config


def publish(study, **more):
    folder, config = study
    run = run_snakemake(folder, config | more, "publish")
    return read_members(folder / "results/publication.zip"), run


@pytest.fixture(scope="module")
def published(study):
    return publish(study)


@pytest.fixture(scope="module")
def complete(study, published):
    return publish(study, publish={"min_speakers": 1})


def table(members, name):
    return pd.read_csv(io.BytesIO(members[f"{TABLES}/{name}.tsv"]), sep="\t")


def left_over(total, count, parts, counts):
    """The mean of whoever is in a total and in none of its published parts, and their number."""
    known = parts.notna() & counts.notna()
    rest = count - counts[known].sum()
    return ((total * count - parts[known] @ counts[known]) / rest if rest else np.nan), rest


def recovered(members):
    """Each way in which the archive tells of him."""
    found = set()
    ages = table(members, "table1_cohorts").query("truth == 1 and attribute == 'age'")
    if (ages["mean"] == AGE).any():
        found.add("his age, from Table I")
    counts = table(members, "confound_counts")
    women = ages[ages["gender"] == "female"]
    for total in counts.query("attribute == 'age'").itertuples():
        age, _ = left_over(total.mean_positive, total.n_positive, women["mean"], women["n"])
        found |= {"his age, by subtraction"} if np.isclose(age, AGE) else set()

    everyone = table(members, "cross_validation").set_index("metric").loc["sensitivity"]
    rates = table(members, "subgroups").query("metric == 'sensitivity'")
    for attribute, groups in rates[rates["n"] > 1].groupby("attribute"):
        if left_over(*everyone[["value", "n"]], groups["value"], groups["n"])[1] == 1:
            found.add(f"his result, by subtraction of each {attribute}")
    recordings = counts.query("attribute == 'channels'")["n_positive"].sum()
    for attribute, groups in counts.query("attribute in ['gender', 'site']").groupby("attribute"):
        if recordings - groups["n_positive"][groups["n_positive"] > 5].sum() == 5:
            found.add(f"his recordings, by subtraction of each {attribute}")

    if (table(members, "calibration_curves")["n"] == 1).any():
        found.add("someone's score, from the calibration curves")
    if members_holding(members, CLINIC):
        found.add("his clinic")
    if any(b"83.0 (" in members[name] for name in members if name.endswith((".html", ".tex"))):
        found.add("his age, from a page")
    return found | from_the_paper(members)


def from_the_paper(members):
    found, paper = set(), "published/paper/"
    rows = docx.Document(io.BytesIO(members[f"{paper}paper.docx"])).tables[0].rows
    patients = {row.cells[0].text: row.cells[1].text.partition(" ")[0] for row in rows}
    for attribute in ("Gender", "Site"):
        counts = [
            int(n) for name, n in patients.items() if name.startswith(attribute) and n.isdigit()
        ]
        if 1 in counts or int(patients["Speakers"]) - sum(counts) == 1:
            found.add(f"him, by {attribute} in Table 1")
    people = table(members, "participants").query("among == 'positives' and attribute == 'age'")
    ages = table(members, "table1_cohorts").query("truth == 1 and attribute == 'age'")
    women = ages[ages["gender"] == "female"]
    for total in people.itertuples():
        if np.isclose(left_over(total.mean, total.n, women["mean"], women["n"])[0], AGE):
            found.add("his age, from Table 1 less Table I")
        for each in table(members, "confound_counts").query("attribute == 'age'").itertuples():
            own = pd.Series([total.mean]), pd.Series([total.n])
            if np.isclose(left_over(each.mean_positive, each.n_positive, *own)[0], AGE):
                found.add("his age, from the recordings' mean less the speakers'")
    own = {name: content for name, content in members.items() if name.startswith(paper)}
    return found | {f"his clinic, in a {name[-4:]} file" for name in members_holding(own, CLINIC)}


def test_he_cannot_be_recovered(published):
    assert recovered(published[0]) == set()


def test_each_of_those_ways_works_when_nothing_is_withheld(complete):
    assert len(recovered(complete[0])) == 17


def test_a_minimum_of_one_packs_the_results_as_they_are_and_redoes_none(study, complete):
    members, run = complete
    assert run.jobs == {"publish": 1}
    results = study[0] / "results"
    written = [*results.glob("*/tables/*"), *results.glob("*/figures/**/*.p[dn][fg]")]
    packed = {n: c for n, c in members.items() if re.match("published/(?!paper/)", n)}
    assert packed == {
        f"published/{path.relative_to(results)}": path.read_bytes()
        for path in [*written, results / "report.html", *results.glob("report/*")]
    }
    assert "withheld" not in members["README.md"].decode()


def test_no_count_of_people_is_under_five(published):
    members, counts = published[0], 0
    for name in members:
        if name.startswith(TABLES) and name.endswith(".tsv") and not name.endswith("/flow.tsv"):
            rows = pd.read_csv(io.BytesIO(members[name]), sep="\t")
            sizes = rows.filter(regex="^(n|n_[ab]|n_(posi|nega)tive|speakers)$").stack().dropna()
            assert not ((sizes > 0) & (sizes < 5)).any(), name
            counts += len(sizes)
    assert counts > 100


def test_what_stays_is_as_it_was_and_large_groups_stay(published, complete):
    for name in ("subgroups", "gaps", "roc", "confound_counts", "grid_subgroups"):
        ours, all_of_it = (m[0][f"{TABLES}/{name}.tsv"].splitlines() for m in (published, complete))
        emptied = [line for line in ours if line not in all_of_it]
        assert 1 < len(ours) < len(all_of_it)
        assert not emptied or name == "gaps"
    gaps = table(published[0], "gaps").set_index(["attribute", "metric"])
    assert ("gender", "specificity") in gaps.index  # the controls are 24 and 24
    assert ("gender", "sensitivity") not in gaps.index
    assert ("age_group", "uar") in gaps.index
    for name in ("overall", "clinical", "adjusted"):
        assert published[0][f"{TABLES}/{name}.tsv"] == complete[0][f"{TABLES}/{name}.tsv"]


def test_each_step_of_the_roc_curve_passes_nobody_or_five(published):
    roc = table(published[0], "roc")
    for column, size, ends in (("sensitivity", 25, (1, 0)), ("specificity", 48, (0, 1))):
        steps = size * np.abs(np.diff([ends[0], *roc[column], ends[1]]))
        assert ((steps < 1e-6) | (steps > 5 - 1e-6)).all()


def test_the_paper_rests_on_the_archives_tables_and_its_figures_can_be_printed(published, tmp_path):
    members = published[0]
    text = check_archived(members, tmp_path, at_least=50)
    assert "fewer than 5 speakers" in text["Methods"]
    assert "binormal" in text["Figures"] and "Parts are withheld" in text["Figures"]
    assert "binormal" in "".join(published_pages(members).values())
    drawn = {name: c for name, c in members.items() if name.endswith((".pdf", ".svg"))}
    assert members_holding(drawn, "Parts are withheld") == []
    assert "published/audit/figures/roc.pdf" in members_holding(drawn, "its own threshold")


def test_every_change_is_listed_and_the_local_results_stay_whole(study, published, complete):
    (members, run), whole = published, complete[0]
    listed = set(re.findall(r"^\| `(audit/\w+/\w+)` \|", members["README.md"].decode(), re.M))
    changed = {
        "/".join(name.split("/")[1:4]).split(".")[0]
        for name in whole
        if name.startswith("published/audit/") and members.get(name) != whole[name]
    }
    assert listed == changed
    assert {"audit/figures/figure4_densities", "audit/figures/figure1_cohorts"} < listed
    assert all(name.rpartition("/")[2] in run.output.partition("withholds:")[2] for name in listed)
    check_pages(pages := published_pages(members))
    page = "".join(pages.values())
    assert "Some groups are withheld from this copy." in page
    assert not re.search(r"\bnan\b", re.sub(r"base64,[\w+/=]+", "", page))
    assert CLINIC in source_of(study[0] / "results")


def test_publishing_again_withholds_the_same(study, published, complete):
    assert publish(study)[0] == published[0]


def test_every_table_that_the_report_can_show_has_a_rule(study, published):
    """One that had none would be withheld whole. An external corpus's follow its own rules."""
    results = study[0] / "results"
    paths = [str(path) for path in results.glob("audit/**/*.*")]
    settings = read_json(results / "audit/settings.json") | {"task": "ill", "pitt": False}
    rules = withholding_rules("audit", people_files("audit", results, paths), settings, 5)
    shown = {e.name for e in ENTRIES if isinstance(e, Table) and "audit" in e.studies}
    made = {path.stem for path in results.glob("audit/tables/*.tsv")}
    assert {name for name in shown | made if not name.startswith("external")} <= set(rules)


def test_a_study_that_is_too_small_still_has_an_archive(study, complete):
    members, _ = publish(study, publish={"min_speakers": 30})
    assert list(table(members, "overall")) == ["skipped"]
    assert members["published/report.html"].count(b'<p class="verdict">Withheld.') == 4
    check_pages(published_pages(members))
    assert b"results are withheld" in members["published/paper/paper.tex"]
    paper = {name: content for name, content in members.items() if "/paper/" in name}
    assert members_holding(paper, "25 patients", "48 controls") == []
    assert len(members_holding(complete[0], "48 controls")) >= 4  # both formats, and the diagram
