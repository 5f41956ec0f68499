"""Two encoders, a fusion and every mitigation through Snakemake, with awkward IDs."""

import html
import re

import pandas as pd
import pytest

from corpus_fixtures import small_audit, write_manifest
from encoder_fixtures import small_encoder
from marked_corpus import members_holding, read_members
from reports import check_pages, pages_in, published_pages, source_of
from voxaudit.tables import read_table
from workflows import run_snakemake

pytestmark = pytest.mark.workflow
IDS = ["007", "7", "1e3", "NA", "=1+1", "a b'$x{}"]
LABEL = "=ill {x}/100% $a_b <i>"
METHODS = ["reweighting", "thresholds", "erasure"]


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("options") / "it's 100% $mine"
    manifest = write_manifest(folder / "corpus", 32)
    table = pd.read_csv(manifest)
    table.loc[: len(IDS) - 1, "recording"] = table.loc[: len(IDS) - 1, "speaker"] = IDS
    table.rename(columns={"ill": LABEL}).to_csv(manifest, index=False)
    config = small_audit(
        manifest,
        encoders={
            "hubert": small_encoder(folder / "hubert", "hubert", 1),
            "wavlm": small_encoder(folder / "wavlm", "wavlm", 2),
        },
        features=["hubert", "wavlm_fusion"],
        layers=[1, 2],
        seeds=[0],
        replication=False,
        subgroups=["gender"],
        audited=[{"feature": "wavlm_fusion", "classifier": "svm"}],
        cross_validation={"folds": 3, "repeats": 1},
        mitigation={"methods": METHODS},
    )
    config["audit"]["corpus"]["label"] = LABEL
    run_snakemake(folder, config | {"results": "results/my other"}, "publish")
    return folder / "results/my other"


def test_each_option_has_its_table_and_is_in_the_report(results):
    tables = results / "audit/tables"
    encoders = read_table(tables / "encoders.tsv").groupby(["feature", "layer"])["aspect"]
    assert encoders.agg(set).to_dict() == {
        key: {"accuracy", "gap", "leakage"} for key in [("hubert", "1"), ("wavlm_fusion", "all")]
    }
    weights = read_table(tables / "fusion_weights.tsv")
    assert (list(weights["layer"]), weights["weight"].sum()) == (["1", "2"], pytest.approx(1))
    mitigation = read_table(tables / "mitigation.tsv").query("quantity == 'uar'")
    assert list(mitigation["method"]) == METHODS
    uar = read_table(tables / "cross_validation.tsv").query("metric == 'uar'")["value"].item()
    assert list(mitigation["before"]) == pytest.approx([uar] * 3)

    check_pages(pages_in(results))
    page = html.unescape(source_of(results))
    headings = re.findall("<h3>(.*?)</h3>", page)
    assert {"Encoders compared", "Layer fusion", "Mitigation"} <= set(headings)
    assert "the encoder hubert lacks these layers, and runs without them: 2" in page.lower()
    assert "Mitigation by thresholds needs the attribute at prediction time." in page


def test_ids_stay_text_to_the_last_table(results):
    assert list(pd.read_parquet(results / "audit/features/hubert/1.parquet").index[:6]) == IDS
    assert set(IDS) < set(read_table(results / "audit/mitigated/erasure.tsv")["speaker"])
    assert set(read_table(results / "audit/tables/cross_validation.tsv")["n"]) == {16, 32}


def test_the_label_stays_text_and_the_archive_holds_no_folder_or_id(results):
    page = source_of(results)
    assert html.escape(LABEL) in page
    assert LABEL not in page
    members = read_members(results / "publication.zip")
    assert "published/audit/tables/mitigation.tsv" in members
    check_pages(published_pages(members))
    assert (
        members_holding(members, results.parents[2], "100% $mine", "my other", IDS[-1], "r017.wav")
        == []
    )
