"""Every table has the columns that are declared for it, and nothing else is published."""

from dataclasses import dataclass, field, replace
from functools import cache

import polars as pl
import pytest

import realgap
from realgap.analysis.disclosure.published import Published
from realgap.analysis.schemas import SCHEMAS, conform, empty_table
from realgap.analysis.schemas.columns import Role
from realgap.errors import RealgapError
from tests.frozen.cases import STORED_RUN, decisions, people, run, two_models, without

RESULTS = {
    "seeds": lambda: realgap.audit(**people(1, seeds=3)),
    "one seed": lambda: realgap.audit(**people(1)),
    "no label": lambda: realgap.audit(**without(people(2), "label")),
    "no threshold": lambda: realgap.audit(**without(people(3), "threshold")),
    "decisions": lambda: realgap.audit(**decisions(4)),
    "one group": lambda: realgap.audit(**people(5) | {"groups": ["all"] * 900}),
    "comparison": lambda: realgap.compare(**two_models(6, 1, 2)),
    "remedies": lambda: realgap.remedy(STORED_RUN, only_seed="1099-2895"),
    "study": lambda: realgap.study(run(7, 9, crossed=True), resamples=100),
    "no validation rows": lambda: realgap.study(replace(run(8, 3), validation=None, thresholds=None)),
}


@cache
def result_of(case):
    return RESULTS[case]()


def tables_of(result):
    parts = {name: getattr(result, name) for name in result.parts}
    return {name: part for name, part in parts.items() if isinstance(part, pl.DataFrame)}


@pytest.mark.parametrize("case", RESULTS)
def test_every_table_has_its_declared_columns(case):
    result = result_of(case)
    tables = tables_of(result)
    assert set(tables) == set(SCHEMAS[result.kind])
    for name, table in tables.items():
        declared = empty_table(result.kind, name)
        if result.kind == "study":  # which names these for the AUC
            declared = declared.drop(pl.selectors.contains("value") - pl.selectors.contains("p_value"))
        assert table.schema == declared.schema, name


@pytest.mark.parametrize("case", RESULTS)
def test_the_keys_tell_the_rows_apart(case):
    result = result_of(case)
    for name, table in tables_of(result).items():
        keys = [column for column, declared in SCHEMAS[result.kind][name].items() if declared.role is Role.KEY]
        assert not table.select(keys).is_duplicated().any(), name


@pytest.mark.parametrize(
    ("case", "least"), [("one seed", None), ("one seed", 1), ("comparison", 1), ("remedies", 1), ("study", None)]
)
def test_an_added_column_is_refused(case, least, tmp_path):
    result = result_of(case)
    changed = replace(result, by_group=result.by_group.with_columns(n_deaths=3))
    with pytest.raises(RealgapError, match='"by_group" has an undeclared column "n_deaths"'):
        changed.export_tables(tmp_path, min_group_size=least)
    assert list(tmp_path.iterdir()) == []


def test_an_added_table_is_refused(tmp_path):
    @dataclass(frozen=True, repr=False, eq=False)
    class Longer(realgap.Study):
        deaths: pl.DataFrame = field(default_factory=lambda: pl.DataFrame({"n": [3]}))

    study = result_of("study")
    longer = Longer(**{name: getattr(study, name) for name in study.__dataclass_fields__ if name in vars(study)})
    with pytest.raises(RealgapError, match='no declared table "deaths"'):
        longer.export_tables(tmp_path)


def test_a_new_way_of_publishing_refuses_them_too():
    class AsItIs(Published):
        is_coarsened, _sizes = False, None

        def _table(self, name):
            return getattr(self.result, name)

    result = result_of("one seed")
    published = AsItIs(replace(result, gaps=result.gaps.with_columns(n_deaths=3)), 11, frozenset())
    assert published["by_seed"].equals(result.by_seed)
    with pytest.raises(RealgapError, match="n_deaths"):
        published["gaps"]


@pytest.mark.parametrize("least", [None, 1])
def test_a_private_column_is_never_published(least):
    result = result_of("one seed")
    assert "n_effective" in result.by_group.columns
    assert not any("n_effective" in column for column in result.publish(least)["by_group"].columns)


def test_a_table_is_made_to_conform():
    given = pl.DataFrame({"gap": [1, 2], "group": ["a", "b"], "seed": None})
    table = conform("audit", "by_seed", given)
    assert table.columns == ["attribute", "group", "metric", "seed", "estimate", "gap"]
    assert table.dtypes == [pl.String] * 4 + [pl.Float64] * 2
    assert table.rows() == [(None, "a", None, None, None, 1.0), (None, "b", None, None, None, 2.0)]
    assert conform("audit", "by_seed", pl.DataFrame()).equals(table.clear())
    with pytest.raises(RealgapError, match='undeclared column "age"'):
        conform("audit", "by_seed", given.with_columns(age=90))
