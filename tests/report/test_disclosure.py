"""What is withheld cannot be worked out: a search over the tables of counts that fit everything that is exported."""

import csv
import itertools
import re
from decimal import Decimal

import numpy as np
import polars as pl
import pytest

import realgap

CELLS = ("tp", "fp", "fn", "tn")
KEYS = ("attribute", "group", "metric", "seed", "prediction", "criterion", "measure", "statistic")
KEYS += ("threshold", "bin_low")
RATES = {"selection_rate": ("tp fp", "tp fp fn tn"), "tpr": ("tp", "tp fn"), "fpr": ("fp", "fp tn")}
RATES |= {"ppv": ("tp", "tp fp"), "npv": ("tn", "tn fn"), "accuracy": ("tp tn", "tp fp fn tn")}
COUNTED = {"n": "tp fp fn tn", "n_positive": "tp fn", "negatives": "fp tn", "flagged": "tp fp"}
COUNTED |= {cell: cell for cell in CELLS}


def total(tables, cells):
    return np.asarray(tables)[..., [CELLS.index(cell) for cell in cells.split()]].sum(axis=-1)


def audit_of(strata, **options):
    """`strata` maps (origin, site) to its (tp, fp, fn, tn). A site of None leaves that attribute out."""
    outcomes = [(1, 1), (0, 1), (1, 0), (0, 0)]
    rows = [
        (*key, *row) for key, table in strata.items() for row, n in zip(outcomes, table, strict=True) for _ in range(n)
    ]
    frame = pl.DataFrame(rows, ["origin", "site", "label", "flag"], orient="row")
    crossed = frame["site"][0] is not None
    groups = ["origin", "site"] if crossed else "origin"
    return realgap.audit(frame, label="label", prediction="flag", groups=groups, intersect=crossed, **options)


def exported(result, folder, **options):
    tables = {}
    for path in result.export_tables(folder, **options):
        with path.open(encoding="utf-8-sig") as file:
            tables[path.stem] = list(csv.DictReader(file))
    return tables


def span(text, column):
    """The values that a printed figure stands for."""
    if text.startswith("<"):
        return 0, int(text[1:]) - 1
    if text.startswith("~"):
        return (number := int(text[1:].replace(",", ""))) - 10, number + 10
    number = Decimal(text.replace(",", ""))
    unit, number = 10.0 ** number.as_tuple().exponent, float(number)
    if column.startswith(("rows_to", "seeds_to")):
        return number - 10 ** (len(text) - len(text.rstrip("0"))), number
    low, high = (0, 1) if column.endswith("_low") else (-1, 0) if re.search("_high$|^p_", column) else (-0.5, 0.5)
    return number + low * unit - 1e-9, number + high * unit + 1e-9


def untrue(tables, result):
    """The exported cells that are not true of a result. Where nothing was coarsened, all digits must be its own."""
    for name, rows in tables.items():
        own = getattr(result, name)
        keys = [key for key in KEYS if key in own.columns]
        truths = {tuple(str(row[key]) for key in keys): row for row in own.to_dicts()}
        for row in rows if name not in ("criteria", "noise_floor") else ():  # those leave the withheld groups out
            truth = truths.get(tuple(row[key].removeprefix("'") for key in keys), {})
            for column, text in row.items():
                value = truth.get(column)
                if text in ("", "withheld") or column in (*keys, "reason"):
                    continue
                if value is None or isinstance(value, str | bool):
                    fits = text.lower() == str(value).lower()
                else:
                    low, high = span(text, column)
                    fits = low <= value <= high
                if not fits:
                    yield name, *(row[key] for key in keys), column, text, value


def fitting(tables, rows):
    """Which tables of counts fit one group's exported rows."""
    keep = np.ones(len(tables), bool)
    with np.errstate(all="ignore"):
        for row in rows:
            top, bottom = RATES[row["metric"]]
            figures = {name: total(tables, COUNTED[name]) for name in ("n", "n_positive", *CELLS)}
            figures["base_rate"] = figures["n_positive"] / figures["n"]
            figures["estimate"] = total(tables, top) / total(tables, bottom)
            for column, values in figures.items():
                if row[column]:
                    low, high = span(row[column], column)
                    keep &= (low <= values) & (values <= high)
    return keep


def sets_of(strata):
    """Each group's strata, under its attribute and name. The whole set has neither."""
    sets = {(None, None): list(strata)}
    for origin, site in strata:
        names = [("origin", origin)] + [("site", site), ("origin & site", f"{origin} & {site}")] * bool(site)
        for name in names:
            sets.setdefault(name, []).append((origin, site))
    return sets


def search(strata, tables):
    """All that fit the counts, rates and totals, within three rows of the truth in every cell. Nearest first."""
    shown = {(None, None): tables["overall"]}
    for row in tables["by_group"]:
        shown.setdefault((row["attribute"], row["group"]), []).append(row)
    sets, places = sets_of(strata), {key: place for place, key in enumerate(strata)}
    near = np.array(list(itertools.product(range(-3, 4), repeat=4)))
    found, truth = np.zeros((1, 0, 4), int), np.array(list(strata.values()))
    for place, key in enumerate(strata):
        own = truth[place] + near
        own = own[(own >= 0).all(axis=1)]
        for name in (name for name, members in sets.items() if members == [key]):
            own = own[fitting(own, shown[name]) if name in shown else (own.sum(axis=1) > 0) & (own.sum(axis=1) < 11)]
        found = np.concatenate([found.repeat(len(own), 0), np.tile(own, (len(found), 1))[:, None]], axis=1)
        for name, members in sets.items():
            if members[-1] == key and name in shown:
                found = found[fitting(found[:, [places[each] for each in members]].sum(axis=1), shown[name])]
    return found[abs(found - truth).sum(axis=(1, 2)).argsort(kind="stable")]


def worked_out(strata, tables):
    """The withheld counts that have one value in all the tables that fit every exported figure and verdict."""
    found, truth = search(strata, tables), np.array(list(strata.values()))
    assert (found[0] == truth).all()
    differs = {}
    for name, members in sets_of(strata).items():
        inside = [key in members for key in strata]
        for count, cells in COUNTED.items():
            real = total(truth[inside].sum(axis=0), cells)
            if 0 < real < 11 or truth[inside].sum() < 11:
                differs[*name, count] = total(found[:, inside].sum(axis=1), cells) != real
    assert differs
    for number, other in enumerate(found):
        remaining = {secret: moved for secret, moved in differs.items() if not moved[number]}
        if len(remaining) < len(differs) and not any(untrue(tables, audit_of(dict(zip(strata, other, strict=True))))):
            differs = remaining
    return list(differs)


def small_case(state):
    """Two sizeable groups and a small one, which may be withheld. In odd cases they are crossed with two sites."""
    rng = np.random.default_rng(state)
    sizes = {("small", None): rng.integers(3, 40), ("b", None): 150, ("c", None): 300}
    if state % 2:
        sizes = {
            ("small", "x"): rng.integers(2, 9),
            ("small", "y"): rng.integers(25, 60),
            ("c", "x"): 150,
            ("c", "y"): 300,
        }
    return {key: tuple(rng.multinomial(size, [0.25, 0.2, 0.15, 0.4])) for key, size in sizes.items()}


ONE_SMALL_COUNT = {
    ("Asian", None): (1, 15, 2, 22),
    ("Black", None): (25, 24, 16, 55),
    ("White", None): (63, 68, 17, 152),
}


@pytest.mark.parametrize("strata", [ONE_SMALL_COUNT, *map(small_case, range(8))])
def test_no_withheld_count_can_be_worked_out(strata, tmp_path):
    result = audit_of(strata)
    tables = exported(result, tmp_path)
    assert list(untrue(tables, result)) == []
    assert worked_out(strata, tables) == []


def test_the_search_does_work_a_count_out_where_it_is_only_masked():
    result = audit_of(ONE_SMALL_COUNT)

    def masked(column, value):
        return "" if value is None else "<11" if column in COUNTED and 0 < value < 11 else f"{value:.6g}"

    tables = {
        name: [
            {column: value if isinstance(value, str) else masked(column, value) for column, value in row.items()}
            for row in getattr(result, name).drop("conf_low", "conf_high").to_dicts()
        ]
        for name in ("overall", "by_group")
    }
    assert ("origin", "Asian", "n_positive") in worked_out(ONE_SMALL_COUNT, tables)


def test_only_what_must_be_is_coarsened(tmp_path):
    by_group = exported(audit_of(ONE_SMALL_COUNT), tmp_path)["by_group"]
    tpr = {row["group"]: (row["n"], row["n_positive"], row["estimate"]) for row in by_group if row["metric"] == "tpr"}
    assert tpr["White"] == ("300", "80", "0.7875")
    assert tpr["Black"] == ("120", "41", "0.609756098")
    assert tpr["Asian"][1] == "<11"


def test_nothing_is_coarsened_where_nothing_is_withheld(tmp_path):
    result = audit_of({("a", None): (25, 24, 16, 55), ("b", None): (63, 68, 17, 152)})
    assert [float(row["conf_low"]) for row in exported(result, tmp_path)["gaps"]] == result.gaps["conf_low"].to_list()
    assert "fewer digits" not in result.to_html()


def test_the_same_rows_are_always_published_alike(tmp_path):
    """Or else two exports together would single the real counts out."""
    assert exported(audit_of(small_case(1)), tmp_path / "a") == exported(audit_of(small_case(1)), tmp_path / "b")


def test_a_verdict_that_only_the_real_count_could_give_is_withheld():
    """With none of 10 positives caught the gap is real, and with 9 it is not. 11 would not read "<11"."""
    large = {("large", None): (3100, 1000, 6900, 9000)}
    verdicts = [audit_of(large | {("small", None): (0, 20, n, 30)}, metrics="tpr") for n in (9, 10)]
    assert [result.gaps["verdict"].item() for result in verdicts] == ["inconclusive", "gap"]
    assert verdicts[1].publish()["gaps"]["verdict"].item() == "withheld"


@pytest.mark.parametrize("options", [{}, {"seeds": 1}, {"reference": "origin=rest"}, {"intersect": True}])
def test_every_exported_digit_is_true_of_scores_too(options, tmp_path):
    result = cases.audit_of({"a": 700, "b": 300, "few": 25, "Rockall": 6}, second=["x", "y"], **options)
    tables = exported(result, tmp_path)
    assert {"calibration", "curves", "reliability", "impact"} < set(tables)
    assert list(untrue(tables, result)) == []


def test_a_comparison_hides_what_an_audit_does(tmp_path):
    rng = np.random.default_rng(0)
    group, label = np.repeat(["a", "b", "Rockall"], [900, 500, 4]), rng.random(1404) < 0.4
    baseline, candidate = (label + rng.normal(0, noise, 1404) for noise in (1, 0.7))
    result = realgap.compare(label=label, groups=group, baseline=baseline, candidate=candidate, threshold=0.5)
    tables = exported(result, tmp_path)
    assert list(untrue(tables, result)) == []
    assert {row["n"] for row in tables["by_group"]} == {"900", "500"}
    assert "1,404" not in result.to_html()
    # The overall accuracy times 1,404, less the two groups' own, would count the withheld group's errors.
    low, high = span(next(row for row in tables["overall"] if row["metric"] == "accuracy")["baseline"], "baseline")
    assert (high - low) * 1404 > 1


def test_a_study_rounds_counts_and_the_aucs_that_would_give_them_back(tmp_path):
    study = cases.study_of(["one"], sizes=[1373, 529, 20, 7])
    assert 0 < study.by_group.filter(group="Hills")["n_positive"].item() < 11
    tables = exported(study, tmp_path)
    assert {row["n_positive"][0] for row in (*tables["tasks"], *tables["by_group"])} == {"~", "<"}
    for row in tables["differences"]:
        truth = study.differences.filter(group=row["group"], seed=row["seed"])["auc"].item()
        decimals = -Decimal(row["auc"]).as_tuple().exponent
        assert abs(float(row["auc"]) - truth) <= 0.5 * 10.0**-decimals + 1e-9
        assert decimals <= {"Mainland": 5, "Coast": 4, "Hills": 1}[row["group"]]
    assert all(row["auc_low"] == "" for row in tables["pick_groups"] if row["group"] == "Hills")


def test_a_thin_step_of_one_curve_does_not_follow_from_the_others():
    result = cases.audit_of({"a": 900, "b": 400, "c": 120}, seeds=1, second=["x", "y"], intersect=True)
    shown = result.publish()["curves"].filter(metric="selection_rate")
    sums = [["a", "b", "c"], ["x", "y"], *([each, f"{each} & x", f"{each} & y"] for each in "abc")]
    hidden = [
        len(set(members) - set(shown.filter(threshold=threshold)["group"]))
        for threshold in result.curves["threshold"].unique()
        for members in sums
    ]
    assert 1 not in hidden
    assert {0, 2} <= set(hidden)


@needs_data
def test_compas_by_race_and_sex(tmp_path):
    options = {"label": "two_year_recid", "score": "decile_score", "threshold": 5, "intersect": True}
    result = realgap.audit(DATA / "compas.csv", groups=["race", "sex"], **options)
    tables = exported(result, tmp_path)
    assert list(untrue(tables, result)) == []
    assert "withheld" not in {row["verdict"] for row in tables["gaps"]}
    assert "false alarms: 23.5% vs 44.8%" in result.to_html()
    near = np.array(list(itertools.product(range(30), repeat=4)))
    asian, men = (
        near[fitting(near, [row for row in tables["by_group"] if row["group"] == group and row["metric"] != "auc"])]
        for group in ("Asian", "Asian & Male")
    )
    women = (asian[:, None] - men).reshape(-1, 4)
    women = women[(women >= 0).all(axis=1) & (women.sum(axis=1) > 0)]
    assert all(len(set(total(women, cells))) > 2 for cells in COUNTED.values())


@pytest.mark.parametrize(
    ("figure", "form", "text"),
    [
        (Bounded(23.46, 23.54), ".1f", "23.5"),
        (Bounded(23.4, 23.46), ".1f", "23"),
        (Bounded(23.4, 23.6), ".1f", "23–24"),
        (Bounded(0.333, 0.5), ".1%", "30–50%"),
        (Bounded(-0.24, -0.1), "+.2f", "-0.3 to -0.1"),
        (Bounded(23.46, 23.49, DOWN), ".1f", "23.4"),
        (Bounded(23.41, 23.44, UP), ".1f", "23.5"),
        (Bounded(math.nan, math.nan), ".1f", "withheld"),
    ],
)
def test_a_bounded_figure_in_print(figure, form, text):
    assert format(figure, form) == text


@given(st.floats(0, 100), st.floats(0, 40), st.sampled_from([DOWN, NEAREST, UP]))
def test_a_printed_figure_is_true_from_one_bound_to_the_other(least, width, rounding):
    text, most = format(Bounded(least, least + width, rounding), ".1f"), least + width
    numbers, half = [float(each) for each in text.split("–")], 0.05 if "." in text else 0.5
    slack = 1e-4 + half * (rounding == NEAREST and len(numbers) == 1)
    assert rounding == UP or numbers[0] <= least + slack
    assert rounding == DOWN or numbers[-1] >= most - slack


@pytest.mark.parametrize(
    ("low", "high", "text"), [(0, 0, "0"), (3, 3, "<11"), (1240, 1240, "1,240"), (122, 124, "~120"), (134, 136, "~140")]
)
def test_a_count_in_print(low, high, text):
    assert count_text(low, high) == text
