"""One run on synthetic feature tables, from the config to a saved model and an archive."""

import zipfile

import numpy as np
import pandas as pd
import pytest

from reports import check_pages, pages_in, source_of
from voxaudit.saved.command import score_recordings
from voxaudit.tables import read_table
from workflows import run_snakemake

pytestmark = pytest.mark.workflow


def table(prefix, seed):
    rng, who = np.random.default_rng(seed), np.arange(120) // 2
    voice = 2 * rng.normal(size=(60, 6))[who] + 0.3 * rng.normal(size=(120, 6))
    voice[:, 0] += 6 * (who % 2)
    people = {"participant_id": [f"{prefix}{n}" for n in who], "ill": who % 2}
    people |= {"age": rng.integers(40, 80, 60)[who], "site": np.array(["n", "s"])[who // 30]}
    return pd.DataFrame(people).join(pd.DataFrame(voice.round(5)).add_prefix("mfcc"))


def test_tables_alone_are_audited_saved_and_published(tmp_path):
    main, other = table("p", 0), table("q", 1)
    main.drop(columns=["ill", "age", "site"]).to_csv(tmp_path / "voice.csv", index=False)
    main.iloc[::2, :4].to_csv(tmp_path / "people.csv", index=False)
    other.to_csv(tmp_path / "other.csv", index=False)
    corpus = {"format": "manifest", "label": "ill", "synthetic": True}
    audit = {
        "corpus": corpus | {"path": "voice.csv", "join": ["people.csv"]},
        "feature_tables": {"voice": "voice.csv"},
        "external": {"other": corpus | {"path": "other.csv"}},
        "cross_validation": {"hold_out": "site"},
    }
    run = run_snakemake(tmp_path, {"audit": audit}, "all", "model", "publish")
    assert not {"prepare_audio", "side_measures", "extract_baseline", "encode"} & {*run.jobs}

    results = tmp_path / "results"
    tables = results / "audit" / "tables"
    assert read_table(tables / "external.tsv").query("metric == 'auc'")["value"].item() > 0.9
    assert "recording" not in set(read_table(tables / "adjusted.tsv")["confound"])
    assert read_table(tables / "privacy.tsv")["verdict"][0] == "leaks"
    check_pages(pages_in(results))
    page = source_of(results)
    assert "With no audio, these were not tested" in page
    assert not any(claim in page for claim in ("16 kHz", "disjoint pieces", " s of audio"))
    with zipfile.ZipFile(results / "publication.zip") as archive:
        assert b".csv" not in archive.read("config/config.yaml")

    scored = score_recordings(results / "audit" / "model", [tmp_path / "other.csv"])
    tested = read_table(results / "audit" / "external" / "other" / "headline.tsv")
    np.testing.assert_allclose(scored["score"], tested["score"], atol=1e-4)
