"""The columns that say what would settle a gap."""

from realgap.analysis.schemas.columns import whole_figure, words

NEEDS = whole_figure("rows_to_confirm rows_to_rule_out seeds_to_confirm seeds_to_rule_out") | words("rule_out_if")
