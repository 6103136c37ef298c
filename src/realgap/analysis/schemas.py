"""Every table of every reportable result: its columns in order, each with its type and its role.

Disclosure treats a column by its role, and refuses one that is not declared here.
"""

from dataclasses import dataclass
from enum import Enum, auto
from functools import cache

import polars as pl

from realgap.errors import RealgapError


class Role(Enum):
    KEY = auto()
    """Says what a row is about. The keys together tell a table's rows apart."""
    PEOPLE = auto()
    """A count of people."""
    TALLY = auto()
    """A count of something else, such as seeds or groups."""
    FIGURE = auto()
    """A rate, limit or other number that is worked out from the rows."""
    VERDICT = auto()
    WORDS = auto()
    """Names, reasons and flags."""
    PRIVATE = auto()
    """Never published."""

    # A study is coarsened by rule, and its rules tell these figures apart.
    SEED_AUC = auto()
    """One seed's AUC, or a difference or quantile of such, whose spacing would give the counts back."""
    OVERALL_AUC = auto()
    """One seed's AUC on all rows, in a row that is about a group."""
    OVER_SEEDS = auto()
    """A spread, fit or share over seeds, which counts no people."""
    SIZE = auto()
    """A function of a count of people."""


@dataclass(frozen=True)
class Column:
    role: Role
    dtype: type

    def named(self, names: str) -> dict[str, "Column"]:
        """Such a column under each of these names, which spaces separate."""
        return dict.fromkeys(names.split(), self)


Schema = dict[str, Column]

_key, _words, _flags = Column(Role.KEY, str).named, Column(Role.WORDS, str).named, Column(Role.WORDS, bool).named
_people, _tally = Column(Role.PEOPLE, int).named, Column(Role.TALLY, int).named
_figure, _whole_figure = Column(Role.FIGURE, float).named, Column(Role.FIGURE, int).named
_seed_auc, _over_seeds = Column(Role.SEED_AUC, float).named, Column(Role.OVER_SEEDS, float).named
_verdict, _cut, _index = Column(Role.VERDICT, str).named, Column(Role.KEY, float).named, Column(Role.KEY, int).named
_mean_people = Column(Role.PEOPLE, float).named


def _with_limits(names: str) -> Schema:
    return _figure(" ".join(f"{name} {name}_low {name}_high" for name in names.split()))


_GROUP, _METRIC, _N = _key("attribute group"), _key("metric"), _people("n")
_ESTIMATE = _figure("estimate conf_low conf_high")
_GAP = _GROUP | _words("reference") | _METRIC | _ESTIMATE
_TEST = _figure("p_value p_adjusted tolerance") | _verdict("verdict") | _words("reason")
_SEED = _key("seed") | _flags("near_best")
_OVERALL_AUC = Column(Role.OVERALL_AUC, float).named("overall_auc")
_AUDITED = _words("reference") | _with_limits("reference_gap") | _verdict("verdict")

# fmt: off
_VALUE = (_people("n n_positive") | _figure("base_rate") | _mean_people("tp fp fn tn") | _ESTIMATE
    | Column(Role.PRIVATE, float).named("n_effective") | _words("reason"))

_AUDIT = {
    "overall": _METRIC | _VALUE,
    "by_group": _GROUP | _METRIC | _VALUE,
    "gaps": _GAP | _with_limits("ratio") | _TEST | _words("worse_off")
        | _whole_figure("rows_to_confirm rows_to_rule_out seeds_to_confirm seeds_to_rule_out") | _words("rule_out_if")
        | _figure("seed_sd seed_low seed_high seed_share sampling_share interaction_share")
        | _figure("group_estimate reference_estimate") | _people("n reference_n")
        | _figure("base_rate reference_base_rate"),
    "noise_floor": _key("attribute metric") | _tally("n_groups") | _words("highest lowest")
        | _figure("range floor_median floor_95"),
    "by_seed": _GROUP | _key("metric seed") | _figure("estimate gap"),
    "composition": _GROUP | _N | _figure("share") | _people("n_positive") | _with_limits("base_rate"),
    "outcome_rates": _GROUP | _N | _index("prediction") | _ESTIMATE,
    "criteria": _key("attribute criterion") | _words("metrics") | _verdict("verdict")
        | _tally("n_groups n_groups_with_gap"),
    "calibration": _GROUP | _N | _key("statistic") | _ESTIMATE | _words("reason"),
    "reliability": _GROUP | _N | _cut("bin_low bin_high") | _mean_people("n_in_bin")
        | _figure("predicted observed conf_low conf_high"),
    "tradeoff": _GROUP | _N | _with_limits("base_rate fpr fnr") | _figure("ppv common_ppv slope target_fpr")
        | _with_limits("fnr_at_target cost"),
    "curves": _GROUP | _METRIC | _N | _cut("threshold") | _ESTIMATE | _words("reference") | _with_limits("gap"),
    "impact": _GROUP | _N | _key("measure") | _with_limits("rate") | _words("reference") | _with_limits("ratio")
        | _verdict("four_fifths") | _flags("beyond_noise"),
}

_COMPARISON = {
    "overall": _METRIC | _figure("baseline candidate") | _ESTIMATE | _TEST,
    "by_group": _GROUP | _METRIC | _N | _figure("baseline candidate") | _ESTIMATE | _TEST,
    "changes": _GAP | _TEST | _with_limits("baseline_gap candidate_gap signed_change")
        | _figure("group_change reference_change baseline_seed_sd candidate_seed_sd") | _people("n reference_n")
        | _flags("flipped") | _words("levelled_down"),
}

_STUDY_OF_ONE_TASK = {
    "tasks": _people("n n_positive validation_n") | _tally("n_seeds n_near_best n_undefined validation_n_undefined")
        | _over_seeds("size_slope size_intercept size_correlation") | _people("equal_size")
        | _over_seeds("sd_ratio same_rows_sd_ratio"),
    "by_group": _GROUP | _flags("compared") | _people("n n_positive") | Column(Role.SIZE, float).named("n_adjusted")
        | _people("validation_n validation_n_positive") | _tally("n_undefined")
        | _over_seeds("sd fresh_rows_sd same_rows_sd"),
    "by_seed": _SEED | _index("shuffle_seed init_seed") | _seed_auc("auc validation_auc"),
    "differences": _GROUP | _SEED | _OVERALL_AUC | _seed_auc("auc difference validation_auc validation_difference"),
    "ranges": _key("scope") | _SEED | _seed_auc("range"),
    "equal_size": _GROUP | _key("seed") | _index("draw") | _OVERALL_AUC | _seed_auc("difference"),
    "spread": _key("measure seeds scope") | _GROUP | _tally("n_seeds n_undefined") | _figure("mean") | _over_seeds("sd")
        | _seed_auc("min q25 median q75 max"),
    "fits": _key("relation") | _GROUP | _tally("n_points") | _over_seeds("slope intercept correlation"),
    "picks": _key("scope criterion seed") | _seed_auc("validation_auc")
        | _figure("validation_macro_auc validation_mean_difference") | _seed_auc("auc")
        | _figure("auc_low auc_high macro_auc") | _with_limits("mean_difference")
        | _figure("average_seed_mean_difference"),
    "pick_groups": _key("seed") | _GROUP | _seed_auc("auc") | _figure("auc_low auc_high") | _seed_auc("difference")
        | _AUDITED,
    "carry_over": _key("scope") | _tally("n_seeds n_groups")
        | _figure("share conf_low conf_high p_value fairest_difference others_difference") | _words("reason")
        | _figure("p_adjusted") | _verdict("verdict"),
    "variance": _key("measure") | _GROUP | _over_seeds("shuffle_variance init_variance interaction_variance")
        | _over_seeds("shuffle_share init_share interaction_share"),
    "gap_tests": _GROUP | _METRIC | _figure("gap conf_low conf_high") | _over_seeds("gap_sd")
        | _whole_figure("n_resamples") | _over_seeds("significant significant_favouring corrected corrected_favouring")
        | _AUDITED,
}
_GAP_COUNTS = (_GROUP | _METRIC | _tally("n_tasks audit_gap audit_equivalent audit_inconclusive n_seeds")
    | _over_seeds("significant significant_sd significant_favouring significant_favouring_sd")
    | _over_seeds("corrected corrected_sd corrected_favouring corrected_favouring_sd"))
# fmt: on

SCHEMAS = {
    "audit": _AUDIT,
    "comparison": _COMPARISON,
    "remedies": {name: _key("remedy") | schema for name, schema in _COMPARISON.items()},
    "study": {name: _key("task") | schema for name, schema in _STUDY_OF_ONE_TASK.items()} | {"gap_counts": _GAP_COUNTS},
}
"""By the kind of result, and then by the table's name."""


def check_declared(kind: str, name: str, table: pl.DataFrame) -> None:
    """Refuse a table that is not declared, or that has a column which is not."""
    if name not in SCHEMAS.get(kind, {}):
        raise RealgapError(f'The {kind} has no declared table "{name}", so it cannot be shared.')
    for column in table.columns:
        if column not in SCHEMAS[kind][name]:
            raise RealgapError(f'The {kind}\'s table "{name}" has an undeclared column "{column}". Drop it.')


def empty_table(kind: str, name: str) -> pl.DataFrame:
    """A table that does not apply, with the columns that it would have."""
    return _polars_schema(kind, name).to_frame()


def conform(kind: str, name: str, table: pl.DataFrame) -> pl.DataFrame:
    """A table with its declared columns, in their order and of their types. Those that it lacks are null."""
    check_declared(kind, name, table)
    given, schema = table.to_dict(), _polars_schema(kind, name)
    columns = (given[column] if column in given else pl.Series(column).clear(len(table)) for column in schema)
    return pl.DataFrame([each if each.dtype == schema[each.name] else each.cast(schema[each.name]) for each in columns])


@cache
def _polars_schema(kind: str, name: str) -> pl.Schema:
    return pl.Schema({column: declared.dtype for column, declared in SCHEMAS[kind][name].items()})
