"""The ways to give several labels, and the mistakes in them."""

import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import roc_auc_score

import realgap
from realgap.data.tables import kept
from realgap.data.tables.delimited import Delimited
from tests.labels.cases import PAIRS, table

DATA = table(300)
Y, P = DATA.select("sepsis", "aki").to_numpy(), DATA.select("p_sepsis", "aki_seed0").to_numpy()
AUCS = roc_auc_score(Y, P, average=None)
FRAME = DATA.to_pandas()
AUDIT = "audit t.csv --group race --label sepsis --score p_sepsis"


@pytest.mark.parametrize(
    ("label", "score", "names"),
    [
        (Y, P, ["label 1", "label 2"]),
        (Y.tolist(), P.tolist(), ["label 1", "label 2"]),
        (list(Y.T), P[None], ["label 1", "label 2"]),
        (FRAME[["sepsis", "aki"]], [FRAME["p_sepsis"], FRAME["aki_seed0"]], ["sepsis", "aki"]),
        ({"x": Y[:, 0], "y": Y[:, 1]}, {"y": P[:, 1], "x": P[:, 0]}, ["x", "y"]),
    ],
)
def test_arrays(label, score, names):
    overall = realgap.audit(label=label, score=score, groups=FRAME["race"]).overall
    assert overall["label"].to_list() == names
    assert overall["estimate"].to_numpy() == pytest.approx(AUCS)


@pytest.mark.parametrize("label", [Y[:, 0].tolist(), [Y[:150, 0], Y[150:, 0]], Y[:, :1], ["sepsis"]])
def test_one_label_stays_one(label):
    overall = realgap.audit(DATA, label=label, score="p_sepsis", groups="race").overall
    assert "label" not in overall.columns
    assert overall["estimate"][0] == pytest.approx(AUCS[0])


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"score": "p_sepsis"}, r"There are 2 labels \(.*\), but score= has 1 value"),
        ({"score": ["aki_seed*", "p_sepsis"]}, 'The label "sepsis" would get "aki_seed\\*"'),
        ({"score": [FRAME["aki_seed0"], FRAME["p_sepsis"]]}, "in the order of the labels"),
        ({"score": ["p_sepsis", "*_se*"]}, 'fits the column "p_sepsis", which is also given for "sepsis"'),
        ({"score": ["p_sepsis", "s*"]}, 'fits the column "sepsis", which is a label'),
        ({"label": ["sepsis", "AKI", "aki"]}, 'names "aki" twice'),
        ({"label": ["sepsis", "akj"]}, 'For the label "akj": No column "akj"'),
        ({"label": np.eye(2)[Y[:, 0]]}, "could be one outcome's classes"),
        ({"score": P.T}, "rows × labels"),
        ({"time": "stay", "horizon": 3}, "time= has 1 value"),
    ],
)
def test_mistakes(given, message):
    with pytest.raises(realgap.RealgapError, match=message):
        realgap.audit(DATA, **PAIRS | given)


def test_an_id_that_one_label_shows_ties_the_rows_of_all():
    rng = np.random.default_rng(0)
    unit = rng.permutation(600) // 4
    ill, other = rng.random(150)[unit] < 0.5, rng.random(600) < 0.5
    data = {"x": unit * 37 % 151, "g": rng.integers(0, 2, 600), "ill": ill, "other": other}
    data |= {"p": ill + rng.normal(size=600), "q": other + rng.normal(size=600)}
    assert realgap.audit(data, label="other", score="q", groups="g").settings["cluster"] is None
    assert realgap.audit(data, label=["ill", "other"], score=["p", "q"], groups="g").settings["cluster"] == "x"


@pytest.mark.parametrize(("cells", "passes"), [(10**6, 2), (900, 3), (300, 4)])
def test_a_file_is_not_read_again_for_each_label(tmp_path, monkeypatch, cells, passes):
    columns = dict.fromkeys("xyz", DATA["aki"])
    columns |= {
        f"{name}_{seed}": DATA[f"aki_seed{seed}"] * (1 - 2 * (name == "y")) for name in "xyz" for seed in (0, 1)
    }
    pl.DataFrame(columns | {"race": DATA["race"]}).write_csv(path := tmp_path / "t.csv")
    seen, pieces_at = [], Delimited.pieces_at
    monkeypatch.setattr(Delimited, "pieces_at", lambda self, places: seen.append(places) or pieces_at(self, places))
    monkeypatch.setattr(kept, "_CELLS_AHEAD", cells)
    result = realgap.audit(path, label=[*"xyz"], score=["x_*", "y_*", "z_*"], groups="race")
    auc = np.mean([roc_auc_score(DATA["aki"], DATA[f"aki_seed{seed}"]) for seed in (0, 1)])
    assert result.overall["estimate"].to_list() == pytest.approx([auc, 1 - auc, auc])
    assert len(seen) == passes


def test_the_command_line(cli):
    table().write_csv("t.csv")
    status, out, _ = cli(f"{AUDIT} --label aki --score aki_seed* --metric auc --fail-on gap --json a.json")
    assert status == 3
    assert out.startswith("Of 4 gaps measured for 2 labels, 1 is real, for sepsis.")
    assert out.endswith("Gate 'gap' FAILED for 1 of 2 labels: sepsis.\n")
    written = json.loads(Path("a.json").read_text())
    assert [gap["label"] for gap in written["gaps"]] == ["sepsis", "sepsis", "aki", "aki"]
    assert written["gate"]["failed_labels"] == ["sepsis"]
    for more, message in {
        "--score aki_seed0": "Different models are never pooled",
        "--label sepsis --score aki_seed0": 'names "sepsis" twice',
        "--label aki": "but --score has 1 value",
    }.items():
        status, _, error = cli(f"{AUDIT} {more}")
        assert status == 2
        assert message in " ".join(error.split())
