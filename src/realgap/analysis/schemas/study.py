"""The tables of a study."""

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

_SEED = key("seed") | flags("near_best")
_OVERALL_AUC = Column(Role.OVERALL_AUC, float).named("overall_auc")
_AUDITED = words("reference") | with_limits("reference_gap") | verdict("verdict") | words("verdict_scope")

# fmt: off
_STUDY_OF_ONE_TASK = {
    "tasks": people("n n_positive validation_n") | tally("n_seeds n_near_best n_undefined validation_n_undefined")
        | over_seeds("size_slope size_intercept size_correlation") | people("equal_size")
        | over_seeds("sd_ratio same_rows_sd_ratio"),
    "by_group": GROUP | flags("compared") | people("n n_positive") | Column(Role.SIZE, float).named("n_adjusted")
        | people("validation_n validation_n_positive") | tally("n_undefined")
        | over_seeds("sd fresh_rows_sd same_rows_sd"),
    "by_seed": _SEED | index("shuffle_seed init_seed") | seed_auc("auc validation_auc"),
    "differences": GROUP | _SEED | _OVERALL_AUC | seed_auc("auc difference validation_auc validation_difference"),
    "ranges": key("scope") | _SEED | seed_auc("range"),
    "equal_size": GROUP | key("seed") | index("draw") | _OVERALL_AUC | seed_auc("difference"),
    "spread": key("measure seeds scope") | GROUP | tally("n_seeds n_undefined") | figure("mean") | over_seeds("sd")
        | seed_auc("min q25 median q75 max"),
    "fits": key("relation") | GROUP | tally("n_points") | over_seeds("slope intercept correlation"),
    "picks": key("scope criterion seed") | seed_auc("validation_auc")
        | figure("validation_macro_auc validation_mean_difference") | seed_auc("auc")
        | figure("auc_low auc_high macro_auc") | with_limits("mean_difference")
        | figure("average_seed_mean_difference"),
    "pick_groups": key("seed") | GROUP | seed_auc("auc") | figure("auc_low auc_high") | seed_auc("difference")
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
STUDY = {name: key("task") | schema for name, schema in _STUDY_OF_ONE_TASK.items()} | {"gap_counts": _GAP_COUNTS}
