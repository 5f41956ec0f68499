import numpy as np
import pandas as pd
import pytest

from voxaudit.audit.supplied import model_rows, model_table
from voxaudit.errors import InputError
from voxaudit.stats.clinical import decision_table
from voxaudit.tables import write_json, write_table
from voxaudit.user_models.sources import check_model, model_files


def test_the_files_that_a_function_names_or_imports_are_watched(tmp_path):
    (tmp_path / "model.py").write_text("import helper, os\nFOLDER = 'audio'\n")
    (tmp_path / "helper.py").write_text("import model\nWEIGHTS = 'w.npy'\n")
    for name in ("w.npy", "other.py", "audio/a.wav", "more/b.bin"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    files = model_files({"source": f"{tmp_path}/model.py:score", "files": [tmp_path / "more"]})
    assert sorted(file.name for file in files) == ["b.bin", "helper.py", "model.py", "w.npy"]


@pytest.mark.parametrize(
    ("source", "message"),
    [("m.py", "FILE.py:FUNCTION"), ("package:f", "FILE.py:FUNCTION"), ("no.py:f", "no such file")],
)
def test_a_source_that_cannot_work_is_refused(source, message):
    with pytest.raises(InputError, match=message):
        check_model("m", {"source": source})


def test_a_threshold_is_the_models_own_or_else_is_set_without_the_speaker(tmp_path):
    names, truth = [f"r{n}" for n in range(60)], np.arange(60) % 2
    everyone = pd.DataFrame({"recording": names, "speaker": names, "truth": truth}, names)

    def rows(scores, threshold=None):
        everyone[["recording"]].assign(score=scores).to_csv(tmp_path / "s", sep="\t", index=False)
        model = {"name": "m", "threshold": threshold, "scores": [tmp_path / "s"]}
        return model_rows(model, everyone, {"folds": 5, "seed": 0}, 0.9)

    scores = np.random.default_rng(0).uniform(0, 0.25, 60) + 0.2 * truth
    assert not rows(scores)["predicted"].any()
    assert rows(scores)["risk"].tolist() == pytest.approx(scores)
    assert rows(scores, 0.3)["predicted"].tolist() == list(scores > 0.3)
    assert (rows(scores, "fitted")["predicted"] == truth).mean() > 0.8
    moved = np.r_[1000, 100 + scores[1:]]
    assert (rows(moved)["risk"] == rows(100 + scores)["risk"]).sum() == 11  # the rest of its fold


def test_leaving_sites_out_does_not_change_what_a_models_own_risks_are_worth(tmp_path):
    names = [f"r{number}" for number in range(200)]
    truth, sites = np.repeat([1, 0, 1, 0], [80, 20, 20, 80]), np.repeat(["a", "b"], 100)
    noise = np.random.default_rng(0).uniform(0.45, 0.55, 200)
    write_table(pd.DataFrame({"recording": names, "score": noise}), tmp_path / "scores.tsv")
    everyone = pd.DataFrame({"recording": names, "speaker": names, "truth": truth}, index=names)
    model = {"name": "noise", "threshold": None, "scores": [tmp_path / "scores.tsv"]}
    rows = model_rows(model, everyone.assign(left_out=sites), {}, 0.9)
    curve = decision_table(rows)
    referred = truth[noise > 0.5]
    expected = (referred.sum() - (1 - referred).sum()) / 200
    assert curve["net_benefit"][np.isclose(curve["threshold"], 0.5)].item() == pytest.approx(
        expected
    )


def test_the_share_of_positive_decisions_is_over_speakers_as_the_confusion_matrix_is(tmp_path):
    """Over recordings, the two would differ by the decision for whoever has two."""
    names = [f"r{number}" for number in range(21)]
    everyone = pd.DataFrame({"recording": names, "speaker": [*names[:20], "r0"]}, names)
    everyone = everyone.assign(truth=np.arange(21) % 2)
    write_table(everyone.assign(score=[0.9, *[0.1] * 19, 0.9]), tmp_path / "scores.tsv")
    write_json({"name": "m", "revision": None, "positive": None}, tmp_path / "facts.json")
    files = {"scores": [tmp_path / "scores.tsv"], "facts": tmp_path / "facts.json"}
    model = {"name": "m", "threshold": None, **files}
    rows = model_rows(model, everyone, {"folds": 2, "seed": 0}, 0.9).assign(headline=True)
    table = model_table(rows, pd.DataFrame(), None, [model])
    assert table["predicted_positive"].item() == pytest.approx(1 / 20)


def test_a_regressions_outputs_are_no_risks_even_between_0_and_1(tmp_path):
    names, truth = [f"r{n}" for n in range(60)], np.arange(60) % 2
    everyone = pd.DataFrame({"recording": names, "speaker": names, "truth": truth}, names)
    scores = np.random.default_rng(0).uniform(0, 0.1, 60) + 0.3 * truth
    write_table(everyone.assign(score=scores), tmp_path / "scores.tsv")
    write_json({"regression": True}, tmp_path / "facts.json")
    files = {"scores": [tmp_path / "scores.tsv"], "facts": tmp_path / "facts.json"}
    model = {"name": "m", "threshold": None, **files}
    rows = model_rows(model, everyone, {"folds": 5, "seed": 0}, 0.9)
    assert rows["predicted"].tolist() == truth.tolist()
    assert not rows["probability"].any()
