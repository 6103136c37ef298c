"""The tables of a comparison, and of remedies."""

from realgap.analysis.schemas.columns import (
    ESTIMATE,
    GAP,
    GROUP,
    METRIC,
    SCOPE,
    TEST,
    N,
    figure,
    flags,
    key,
    people,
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
}
# fmt: on
REMEDIES = {name: key("remedy") | schema for name, schema in COMPARISON.items()}
