"""The options that say what is measured, and when it counts as a gap."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, cast

from realgap.checks import FINITE, FRACTION, between, check_choice
from realgap.errors import RealgapError
from realgap.metrics import ANY_METRIC
from realgap.options.amounts import each_of
from realgap.options.declare import Options, option

Named = str | Sequence[str] | Mapping[str, object]
"""Groups picked by name: "race=White", a list of those, or {"race": "White"}."""
Measure = str | Callable[..., float]
"""A metric's name, or a function of the labels and the predictions."""

_METRICS = [name if metric.by_default else f"{name} (on request)" for name, metric in ANY_METRIC.items()]
_MOST_THRESHOLDS = 50


def _check_ways(flag: str, given: Any) -> None:
    for way in given.values() if isinstance(given, Mapping) else [given]:
        check_choice(flag, way, ("higher", "lower"))


class Confidence(Options):
    confidence_level: float = option("LEVEL", default=0.95, check=between(0.5, 1))
    """The level of the intervals. Tests are at 1 minus this."""


class Thresholds(Options):
    threshold: float | Sequence[float] | None = option("T", default=None, repeats=True)
    """Flag rows with score >= T. There is no default, but a run has its own. Several are one family of tests."""
    flag_rate: float | None = option("R", default=None, check=FRACTION)
    """Or else flag each seed's top share R of rows."""

    def __post_init__(self) -> None:
        super().__post_init__()
        given = each_of(self.threshold)
        for each in given:
            FINITE("--threshold", each)
        if len(cuts := tuple(dict.fromkeys(float(cast(float, each)) for each in given))) > _MOST_THRESHOLDS:
            raise RealgapError(f"--threshold takes at most {_MOST_THRESHOLDS} values. The curves show many more.")
        object.__setattr__(self, "threshold", cuts if len(cuts) > 1 else next(iter(cuts), None))
        if self.threshold is not None and self.flag_rate is not None:
            raise RealgapError("--threshold and --flag-rate both set the threshold. Give one of them.")

    @property
    def thresholds(self) -> tuple[float, ...]:
        return cast(tuple[float, ...], tuple(each_of(self.threshold)))


class Criteria(Confidence):
    tolerance: str | float | Sequence[str | float] | Mapping[str, float] | None = option(
        "D|METRIC=D", default=None, repeats=True
    )
    """The largest gap, or change in one, that does not matter: for one metric, or for every rate, AUC, error
    and mean. Default: 0.05, less for rates near 0 or 1, and relative to the scale of any other number.

    As ``0.05``, ``"tpr=0.03"``, a list of those, or ``{"tpr": 0.03}``.
    """
    flag_is: str | None = option(default=None, choices=("benefit", "harm"))
    """What a flag is to a person, to say who is worse off."""
    better: str | Mapping[str, str] | None = option("higher|lower", default=None, check=_check_ways)
    """Which way is good for a value or a function of your own, to say who is worse off.

    For several functions, a dictionary by their names.
    """


class Judging(Criteria):
    metrics: str | Measure | Iterable[Measure] | Mapping[str, Measure] | None = option(
        "NAME", default=None, spelling="--metric", repeats=True, listed=_METRICS
    )
    """A metric to judge. Default: those that apply.

    Also scikit-learn's names and functions, a function ``f(y_true, y_pred)`` of your own, or a dictionary that names
    any of these.
    """
    reference: Named | None = option("COL=VALUE", default=None, repeats=True)
    """Compare with this group, or with COL=rest. Default: the largest known group.

    As ``{"race": "White"}``, ``"race=rest"`` or a list of such texts.
    """


class OneSeed(Options):
    only_seed: str | int | None = option("NAME", default=None)
    """Judge this one seed, such as the deployed model."""


class Gating(Options):
    fail_on: str | None = option(default=None, choices=("gap", "not-equivalent"))
    """Fail a release gate, with exit status 3, on such a verdict. It needs the metrics to be named.

    A function does not exit: see the result's ``gate``.
    """
    require: str | Sequence[str] | None = option("'METRIC>=LEVEL'", default=None, repeats=True)
    """Fail the gate unless every known group is shown to reach this level, as in 'tpr>=0.7', 'fpr<=10%' or
    'impact_ratio>=0.8'."""
    exclude: Named | None = option("COL=VALUE", default=None, repeats=True)
    """Leave this group out of the gate."""
