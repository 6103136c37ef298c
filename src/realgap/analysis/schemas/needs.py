"""The columns that say what would settle a gap."""

from realgap.analysis.schemas.columns import people, whole_figure, words

GOALS = ("confirm", "detect", "rule_out")
NEEDS = (
    whole_figure(" ".join(f"{unit}_to_{goal}" for unit in ("rows", "seeds", "clusters") for goal in GOALS))
    | people("clusters_now")
    | words("rule_out_if")
)
