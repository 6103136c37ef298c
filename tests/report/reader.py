"""A reader who has only the exported tables, and searches the tables of counts that fit them."""

import csv
import itertools
import re
from dataclasses import replace
from decimal import Decimal

import numpy as np
import polars as pl

import realgap

CELLS = ("tp", "fp", "fn", "tn")
KEYS = ("attribute", "group", "metric", "seed", "prediction", "criterion", "measure", "statistic")
KEYS += ("threshold", "bin_low", "requirement")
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
        return 0, int(text[1:]) - 1e-9
    if " to " in text:
        return [int(end.replace(",", "")) for end in text.split(" to ")]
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
        if name == "worst_group" and result.kind != "audit":
            own = result._worst_group(result.publish().withheld)
        elif name == "worst_group":  # among the groups that are shown
            own = replace(result, source=replace(result.source, withhold_below=11)).worst_group
            keys.remove("group")
        truths = {tuple(str(row[key]) for key in keys): row for row in own.to_dicts()}
        for row in rows if name not in ("criteria", "noise_floor") else ():  # those leave the withheld groups out
            truth = truths.get(tuple(row[key].removeprefix("'") for key in keys), {})
            for column, text in row.items():
                value = truth.get(column)
                if column == "ranges":
                    stated = re.findall(r"(\w+) (\S+) to ([^;]+)", text)
                    yield from (
                        (name, of)
                        for of, a, b in stated
                        if not float(a) - 1e-9 <= (truth.get(of) or 0) <= float(b) + 1e-9
                    )
                    continue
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
    """All that fit the counts, rates and totals, near the truth in every cell. Nearest first."""
    reach = 5 if len(strata) <= 3 else 3  # as far as is quick. What fits further off would only hide the truth better.
    shown = {(None, None): tables["overall"]}
    for row in tables["by_group"]:
        shown.setdefault((row["attribute"], row["group"]), []).append(row)
    sets, places = sets_of(strata), {key: place for place, key in enumerate(strata)}
    near = np.array(list(itertools.product(range(-reach, reach + 1), repeat=4)))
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


def _table_of(audit, strata):
    """Strata × cells, of an audit of rows that `audit_of` could have made."""
    rows = audit.source.predictions
    origin, site = (*(np.array(each.groups)[each.codes] for each in rows.attributes), None)[:2]
    cell = 2 * (rows.scores[0] == 0) + ~rows.label
    return [np.bincount(cell[(origin == key[0]) & (site == key[1])], minlength=4) for key in strata]


def worked_out(strata, tables, likely=()):
    """The withheld counts that have one value in all the tables that fit every exported figure and verdict.

    The tables of some `likely` audits are tried first, which is quicker and changes no answer.
    """
    found, truth = search(strata, tables), np.array(list(strata.values()))
    assert (found[0] == truth).all()
    tried_first = np.array([truth, *(_table_of(each, strata) for each in likely)])
    found = found[np.min([abs(found - each).sum(axis=(1, 2)) for each in tried_first], axis=0).argsort(kind="stable")]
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
