"""A row of totals or units, or a footnote, is no case. An ordinary row is never taken for one."""

import numpy as np
import pandas as pd
import pytest

from realgap.data.load.predictions import load_predictions
from realgap.data.tables import delimited
from realgap.data.tables.sources import open_table


def table_of(rows=60, seed=0, groups=("Asian", "Black", "White")):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "name": [f"Pat {row}" for row in range(rows)],
            "race": np.sort(rng.choice(groups, rows)),
            "died": rng.integers(0, 2, rows),
            "risk": rng.random(rows).round(4),
        }
    )


def row(name=None, race=None, died=None, risk=None):
    return pd.DataFrame([[name, race, died, risk]], columns=["name", "race", "died", "risk"], dtype=object)


def sums(part, name=None, race=None):
    return row(name, race, part["died"].sum(), round(part["risk"].sum(), 2))


def means(part, name=None, race=None):
    return row(name, race, round(part["died"].mean(), 2), round(part["risk"].mean(), 2))


def by_race(t, subtotal):
    return [each for race, part in t.groupby("race") for each in (part, subtotal(part, race))]


ADDED = {
    "total as a group": lambda t: [t, sums(t, race="Total")],
    "total in an unused column": lambda t: [t, sums(t, name="Grand Total:")],
    "total with no label": lambda t: [t, row(race="TOTAL", risk=round(t["risk"].sum(), 2))],
    "stale total": lambda t: [t, row(race="Total", died=99, risk=99.5)],
    "total with its count": lambda t: [t, sums(t, race="Total (n = 60)")],
    "total at the top": lambda t: [sums(t, race="All"), t],
    "total in the middle": lambda t: [t[:30], sums(t, race="Total"), t[30:]],
    "another language": lambda t: [t, sums(t, race="Yhteensä")],
    "no word": lambda t: [t, sums(t)],
    "average": lambda t: [t, means(t, race="Average")],
    "average of the scores alone": lambda t: [t, row("Mean", risk=0.5)],
    "sum and mean": lambda t: [t, sums(t, "Sum"), means(t, "Mean")],
    "subtotals": lambda t: [
        *by_race(t, lambda part, race: sums(part, race=f"{race} Total")),
        sums(t, race="Grand Total"),
    ],
    "subtotals under their group": lambda t: by_race(t, lambda part, race: sums(part, "Subtotal", race)),
    "subtotals and total by one word": lambda t: [
        *by_race(t, lambda p, race: sums(p, "Total", race)),
        sums(t, "Total"),
    ],
    "units": lambda t: [row(died="0/1", risk="%"), t],
    "descriptions": lambda t: [row("Full name", "As reported", "Died in hospital", "Model's risk"), t],
    "footnotes": lambda t: [t, sums(t, "Total"), row("Source: the registry"), row("* provisional")],
}


def saved(table, folder, form):
    if form == "csv":
        table.to_csv(folder / "t.csv", index=False)
    elif form == "xlsx":
        table.to_excel(folder / "t.xlsx", index=False)
    return table if form == "frame" else folder / f"t.{form}"


def load(source, score="risk"):
    return load_predictions(source, label="died", groups="race", score=score)


def left_out(loaded):
    return [note.message for note in loaded.notes if note.code == "not-cases"]


@pytest.mark.parametrize("form", ["csv", "xlsx", "frame"])
@pytest.mark.parametrize("case", ADDED)
def test_rows_that_are_no_cases(tmp_path, case, form):
    table = table_of()
    whole = pd.concat(ADDED[case](table), ignore_index=True)
    loaded = load(saved(whole, tmp_path, form))
    assert loaded.scores.tolist() == [table["risk"].tolist()]
    assert loaded.label.tolist() == table["died"].astype(bool).tolist()
    assert loaded.attributes[0].groups == ("Asian", "Black", "White")
    assert [note.code for note in loaded.notes] == ["not-cases"]


def test_a_total_that_pandas_adds_in_the_index():
    table = table_of().set_index("name")
    table.loc["Total"] = table.sum(numeric_only=True)
    assert len(load(table).label) == 60


def test_seeds_read_in_pieces_lack_the_same_rows(tmp_path, monkeypatch):
    monkeypatch.setattr(delimited, "_LETTERS_AT_ONCE", 200)
    table = table_of(600)
    whole = pd.concat(ADDED["subtotals"](table)).assign(risk_1=lambda t: t["risk"], risk_2=lambda t: 2 * t["risk"])
    loaded = load(saved(whole, tmp_path, "csv"), "risk_*")
    assert loaded.scores.tolist() == [table["risk"].tolist(), (2 * table["risk"]).tolist()]
    assert left_out(loaded) == ["Left out of t.csv, as no cases: 4 rows of totals or averages."]


def test_the_first_rows_and_the_sources_rows_agree():
    table = open_table(pd.concat(ADDED["units"](table_of(5)), ignore_index=True), ["risk"])
    table.read({"risk": "risk"})
    assert table.head(["name"], 2)["name"].to_list() == ["Pat 0", "Pat 1"]
    assert table.source_rows.tolist() == [1, 2, 3, 4, 5]


@pytest.mark.parametrize("word", ["Total", "All", "Average", "Total knee"])
@pytest.mark.parametrize("rows", [6, 60])
def test_real_rows_are_kept(word, rows):
    for seed in range(10):
        many = table_of(rows, seed, (word, "Other")).sample(frac=1, random_state=seed)
        one = table_of(rows, seed)
        one.loc[rows - 1, "race" if seed % 2 else "name"] = word
        for table in (many, one, one[::-1], one.assign(risk=(10 * one["risk"]).round())):
            loaded = load(table.reset_index(drop=True))
            assert (len(loaded.label), left_out(loaded)) == (rows, [])


@pytest.mark.parametrize(
    "last", [row("Pat 60", None, 1, 0.5), row("Pat 60", "Rare", 1, 900.0), row(None, None, 0, 0.1)]
)
def test_an_odd_last_row_is_kept(last):
    assert len(load(pd.concat([table_of(), last], ignore_index=True)).label) == 61
