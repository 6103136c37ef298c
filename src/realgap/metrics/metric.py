"""All that is known of a metric."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from realgap.metrics.formulas import Confusion, Flagged, Formula, OneClass, Resampled, View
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
    is_error: bool = False
    """Whether a worse value hurts a group whatever the model is used for."""
    base: str = ""
    """The catalogue's name for it, if it is one class's or threshold's, or has a name from the user."""
    threshold: float | None = None
    """Its own, where an audit has several."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "base", self.base or self.name)

    def at(self, rule: Rule | None) -> Self:
        """The metric with rows flagged by this rule. One that needs no flags, or has its own, stays as it is."""
        terms = self.formula.terms
        if not isinstance(terms, Flagged) or terms.rule or not self.needs_flags:
            return self
        return replace(self, formula=replace(self.formula, terms=replace(terms, rule=rule)))

    def seen_as(self, view: View) -> Self:
        return replace(self, formula=replace(self.formula, terms=replace(self.formula.terms, view=view)))

    def variant(self, mark: str, words: str, **changes: Any) -> Self:
        """One of several, with a `mark` after its name and some `words` after its titles."""
        names: dict[str, Any] = {
            "name": self.name + mark,
            "title": f"{self.title} {words}",
            "plain": f"{self.plain} {words}",
        }
        return replace(self, mirror_of=self.mirror_of and self.mirror_of + mark, **names, **changes)

    def gain_if(self, flag_is: str | None) -> int:
        return self.better if self.is_error else 0 if flag_is is None else self.gain[flag_is == "harm"]

    @property
    def needs_flags(self) -> bool:
        terms = self.formula.terms
        return terms.of_flags if isinstance(terms, Resampled) else isinstance(terms, Flagged)

    @property
    def needs_label(self) -> bool:
        cells = np.vstack([self.formula.numerators, self.formula.denominators])
        return not (isinstance(self.formula.terms, Confusion) and np.array_equal(cells[:, 0::2], cells[:, 1::2]))

    @property
    def of_class(self) -> int | None:
        """The number of the class that it is about, if it is one's."""
        view = self.formula.terms.view
        return view.number if isinstance(view, OneClass) else None

    @property
    def is_own(self) -> bool:
        """Whether it is a function of the user's."""
        return isinstance(self.formula.terms, Resampled)

    @property
    def lacks_direction(self) -> bool:
        """Whether only the user can say which way is good, and has not."""
        return not self.better and (self.is_own or self.base == "mean")

    @property
    def is_out_of_one(self) -> bool:
        """Whether it is a rate or an area, in which 0.05 means five points out of a hundred."""
        return self.scale.is_proportion and self.scale.takes_plain_tolerance
