"""The tables of a study. They speak of a `value`, which a study of the AUC calls `auc`."""

import re
from functools import cache

import polars as pl

from realgap.analysis.schemas.columns import (
    GROUP,
    METRIC,
    Column,
    Role,
    figure,
    flags,
    index,
    key,
    over_seeds,
    people,
    seed_auc,
    tally,
    verdict,
    whole_figure,
    with_limits,
    words,
)
from realgap.metrics import Metric

_SEED = key("seed") | flags("near_best")
_OVERALL_AUC = Column(Role.OVERALL_AUC, float).named("overall_value")
_AUDITED = words("reference") | with_limits("reference_gap") | verdict("verdict") | words("verdict_scope")

# fmt: off
_STUDY_OF_ONE_TASK = {
    "tasks": people("n n_positive validation_n") | tally("n_seeds n_near_best n_undefined validation_n_undefined")
        | over_seeds("size_slope size_intercept size_correlation") | people("equal_size")
        | over_seeds("sd_ratio same_rows_sd_ratio") | over_seeds("epsilon"),
    "by_group": GROUP | flags("compared") | people("n n_positive") | Column(Role.SIZE, float).named("n_adjusted")
        | people("validation_n validation_n_positive") | tally("n_undefined")
        | over_seeds("sd fresh_rows_sd same_rows_sd"),
    "by_seed": _SEED | index("shuffle_seed init_seed") | seed_auc("value validation_value"),
    "differences": GROUP | _SEED | _OVERALL_AUC | seed_auc("value difference validation_value validation_difference"),
    "ranges": key("scope") | _SEED | seed_auc("range"),
    "equal_size": GROUP | key("seed") | index("draw") | _OVERALL_AUC | seed_auc("difference"),
    "spread": key("measure seeds scope") | GROUP | tally("n_seeds n_undefined") | figure("mean") | over_seeds("sd")
        | seed_auc("min q25 median q75 max"),
    "fits": key("relation") | GROUP | tally("n_points") | over_seeds("slope intercept correlation"),
    "picks": key("scope criterion seed") | seed_auc("validation_value")
        | figure("validation_macro_value validation_mean_difference") | seed_auc("value")
        | figure("value_low value_high macro_value") | with_limits("mean_difference")
        | figure("average_seed_mean_difference"),
    "pick_groups": key("seed") | GROUP | seed_auc("value") | figure("value_low value_high") | seed_auc("difference")
        | _AUDITED,
    "carry_over": key("scope") | tally("n_seeds n_groups")
        | figure("share conf_low conf_high p_value fairest_difference others_difference") | words("reason")
        | figure("p_adjusted") | verdict("verdict"),
    "variance": key("measure") | GROUP | over_seeds("shuffle_variance init_variance interaction_variance")
        | over_seeds("shuffle_share init_share interaction_share"),
    "gap_tests": GROUP | METRIC | figure("gap conf_low conf_high") | over_seeds("gap_sd")
        | whole_figure("n_resamples") | over_seeds("significant significant_favouring corrected corrected_favouring")
        | _AUDITED,
}
_GAP_COUNTS = (GROUP | METRIC | tally("n_tasks audit_gap audit_equivalent audit_inconclusive n_seeds")
    | over_seeds("significant significant_sd significant_favouring significant_favouring_sd")
    | over_seeds("corrected corrected_sd corrected_favouring corrected_favouring_sd"))
# fmt: on
_TABLES = {name: key("task") | schema for name, schema in _STUDY_OF_ONE_TASK.items()} | {"gap_counts": _GAP_COUNTS}
_VALUE = r"(?<!\bp_)value"
_NAMING = ("measure", "criterion", "relation")
"""The columns whose entries have the word in them too."""


def is_auc(metric: Metric) -> bool:
    """Whether it is the AUC of a yes or no, under that name."""
    return metric.name == metric.base == "auc" and not metric.is_own


def named_for(metric: Metric, name: str) -> str:
    """What a study of this metric calls a column, measure, criterion or relation."""
    return _for_the_auc(name) if is_auc(metric) else name


@cache
def no_rows(name: str) -> pl.DataFrame:
    """A table's columns, before they are named for a metric."""
    return pl.Schema({column: declared.dtype for column, declared in _TABLES[name].items()}).to_frame()


def finished(metric: Metric, name: str, table: pl.DataFrame) -> pl.DataFrame:
    """With all of its columns, in order, and named for the metric."""
    declared = no_rows(name)
    whole = pl.concat([declared, table.cast({each: declared.schema[each] for each in table.columns})], how="diagonal")
    if not is_auc(metric):
        return whole
    entries = (pl.col(column).str.replace("value", "auc") for column in _NAMING if column in whole.columns)
    return whole.with_columns(entries).rename(_for_the_auc)


def _for_the_auc(name: str) -> str:
    return re.sub(_VALUE, "auc", name)


STUDY = {name: {_for_the_auc(each): schema[each] for each in schema} | schema for name, schema in _TABLES.items()}
"""Under both names."""
