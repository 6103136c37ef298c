"""The tables of a comparison, and of remedies."""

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
    figure,
    flags,
    key,
    people,
    tally,
    whole_figure,
    with_limits,
    words,
)

# fmt: off
COMPARISON = {
    "overall": METRIC | figure("baseline candidate") | ESTIMATE | TEST | SCOPE,
    "by_group": GROUP | METRIC | N | figure("baseline candidate") | ESTIMATE | TEST | SCOPE | words("effect"),
    "changes": GAP | TEST | SCOPE | with_limits("baseline_gap candidate_gap signed_change")
        | figure("group_change reference_change baseline_seed_sd candidate_seed_sd") | people("n reference_n")
        | flags("flipped") | words("degraded levelled_down"),
    "worst_group": key("attribute") | METRIC | words("baseline_group") | figure("baseline") | words("candidate_group")
        | figure("candidate") | ESTIMATE | tally("n_groups") | words("reason"),
}
_CHANCES = GROUP | words("reference") | Column(Role.PRIVATE, int).named("n_cases") | figure("chance") | flags("fitted")
# fmt: on
REMEDIES = {
    name: key("remedy") | schema
    for name, schema in (COMPARISON | {"chances": _CHANCES | whole_figure("cases_needed") | words("reason")}).items()
}
