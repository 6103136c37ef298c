"""The tables of an audit."""

from realgap.analysis.schemas.columns import (
    ESTIMATE,
    GAP,
    GROUP,
    METRIC,
    SCOPE,
    TEST,
    Column,
    N,
    Role,
    cut,
    figure,
    flags,
    index,
    key,
    mean_people,
    people,
    tally,
    verdict,
    with_limits,
    words,
)
from realgap.analysis.schemas.needs import NEEDS

# fmt: off
_VALUE = (people("n n_positive") | figure("base_rate") | mean_people("tp fp fn tn") | ESTIMATE
    | Column(Role.PRIVATE, float).named("n_effective") | words("reason"))

AUDIT = {
    "overall": METRIC | _VALUE,
    "by_group": GROUP | METRIC | _VALUE,
    "gaps": GAP | with_limits("ratio") | TEST | SCOPE | words("worse_off")
        | NEEDS
        | figure("seed_sd seed_low seed_high seed_share sampling_share interaction_share")
        | figure("group_estimate reference_estimate") | people("n reference_n")
        | figure("base_rate reference_base_rate"),
    "noise_floor": key("attribute metric") | tally("n_groups") | words("highest lowest")
        | figure("range floor_median floor_95"),
    "by_seed": GROUP | key("metric seed") | figure("estimate gap"),
    "composition": GROUP | N | figure("share") | people("n_positive") | with_limits("base_rate"),
    "outcome_rates": GROUP | N | index("prediction") | ESTIMATE,
    "criteria": key("attribute criterion") | words("metrics") | verdict("verdict")
        | tally("n_groups n_groups_with_gap") | words("higher lower") | SCOPE,
    "worst_group": key("attribute metric") | words("group") | ESTIMATE | words("worst_is")
        | tally("n_groups n_could_be_worst n_undefined") | words("reason"),
    "requirements": key("requirement") | GROUP | N | METRIC | ESTIMATE | verdict("verdict") | words("reason")
        | SCOPE | tally("n_seeds_missing"),
    "calibration": GROUP | N | key("statistic") | ESTIMATE | words("reason"),
    "reliability": GROUP | N | cut("bin_low bin_high") | mean_people("n_in_bin")
        | figure("predicted observed conf_low conf_high"),
    "tradeoff": GROUP | N | with_limits("base_rate fpr fnr") | figure("ppv common_ppv slope target_fpr")
        | with_limits("fnr_at_target cost"),
    "curves": GROUP | METRIC | N | cut("threshold") | ESTIMATE | words("reference") | with_limits("gap"),
    "decision_curves": GROUP | N | cut("threshold") | ESTIMATE | figure("treat_all"),
    "impact": GROUP | N | key("measure") | with_limits("rate") | words("reference") | with_limits("ratio")
        | verdict("four_fifths") | flags("beyond_noise"),
}
# fmt: on
