"""All that is known of a metric."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from realgap.metrics.formulas import Confusion, Formula
from realgap.metrics.rules import Rule
from realgap.metrics.scales import RATE, Scale


@dataclass(frozen=True)
class Metric:
    """A metric's names, formula, scale and direction."""

    name: str
    title: str
    plain: str
    """The same in everyday words."""
    formula: Formula
    cases: str | None = "rows with weight"
    """What a group must have for the metric to be defined. None if that is both positive and negative cases."""
    better: int = 1
    """1 if a higher value means fewer errors, -1 if a lower one does, and 0 if it is no matter of errors."""
    gain: tuple[int, int] = (0, 0)
    """Whether a group gains (1) or loses (-1) by a higher value, if a flag is a benefit and if it is a harm.
    Only errors that hurt count: missing a benefit, or suffering a harm. It is 0 where base rates alone make gaps."""
    ideal: float | None = None
    """The best value, where both higher and lower ones are worse."""
    needs_risks: bool = False
    """Whether the scores must be probabilities."""
    scale: Scale = RATE
    mirror_of: str | None = None
    """The metric that this is 1 minus. The two are one test."""
    follows_base_rate: bool = False
    """Whether groups with the same error rates differ on it by their base rates, which are then shown too."""
    by_default: bool = False
    """Whether it is audited unasked."""

    def at(self, rule: Rule | None) -> Self:
        """The metric with rows flagged by this rule. One that needs no flags stays as it is."""
        return replace(self, formula=replace(self.formula, terms=Confusion(rule))) if self.needs_flags else self

    def gain_if(self, flag_is: str | None) -> int:
        return 0 if flag_is is None else self.gain[flag_is == "harm"]

    @property
    def needs_flags(self) -> bool:
        return isinstance(self.formula.terms, Confusion)

    @property
    def needs_label(self) -> bool:
        cells = np.vstack([self.formula.numerators, self.formula.denominators])
        return not (self.needs_flags and np.array_equal(cells[:, 0::2], cells[:, 1::2]))
