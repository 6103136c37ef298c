"""Options that pair a metric with a number: `--tolerance tpr=0.03` and `--require 'tpr>=0.7'`."""

import math
import operator
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from numbers import Real
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from realgap.errors import RealgapError, did_you_mean
from realgap.metrics import ANY_METRIC, Metric
from realgap.metrics.names import OTHER_NAMES, metric_key, plain_name, split_name

IMPACT_RATIO = "impact_ratio"
_ELSEWHERE = {
    "calibration": "That is a criterion, which every audit of scores reports and no gate takes. For probabilities "
    "there are the metrics observed_over_expected, calibration_slope and brier.",
}
_SIGNS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
_NUMBER = re.compile(r"([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d\d?)?)\s*(%?)", re.IGNORECASE)


@dataclass(frozen=True)
class Requirement:
    """A level that every known group must be shown to reach."""

    metric: str
    sign: str
    level: float

    @property
    def is_ceiling(self) -> bool:
        return self.sign[0] == "<"

    def holds(self, values: NDArray[Any]) -> NDArray[np.bool_]:
        return np.asarray(_SIGNS[self.sign](values, self.level))

    def check_level(self, metric: Metric | None) -> None:
        """Refuse a level that a fraction cannot have. Without a metric, it is for the impact ratio."""
        if (metric is None or (metric.scale.is_proportion and not metric.scale.is_ratio)) and not 0 < self.level < 1:
            level = self.level
            hint = f" For {level:g}%, write {level:g}% or {level / 100:g}." if 1 < level < 100 else ""
            raise RealgapError(
                f'--require needs a level between 0 and 1 for {self.metric}, which "{self}" lacks.{hint}'
            )

    def __str__(self) -> str:
        return f"{self.metric}{self.sign}{self.level:.12g}"


def check_metric(option: str, name: str | None, choices: Iterable[str]) -> None:
    """Of a `metric_key`, which may go on to name a class or a threshold."""
    if name in _ELSEWHERE:
        raise RealgapError(f'{option} cannot be "{name}". {_ELSEWHERE[name]}')
    if name is not None and split_name(name)[0] not in (choices := list(choices)):
        hint = did_you_mean(str(name), [*choices, *OTHER_NAMES])  # or "sensitivty" would be nearest to "specificity"
        functions = " In Python, any function can be a metric too." * (option == "--metric")
        raise RealgapError(f'{option} cannot be "{name}".{hint} Choose from: {", ".join(choices)}.{functions}')


def shared_name(key: str) -> str:
    """The name that a metric has in common with its mirror image."""
    base, mark = split_name(key)
    return ((base in ANY_METRIC and ANY_METRIC[base].mirror_of) or base) + mark


def names_for(metric: Metric) -> tuple[str, str]:
    """The keys that pick a metric: its own, and that of all its classes or thresholds."""
    return metric_key(metric.name), metric.base


def tolerance_key(metric: Metric, given: Collection[str | None]) -> str | Literal[False] | None:
    """Which of some `read_tolerances` is this metric's, or False if none is."""
    keys = [*map(shared_name, names_for(metric)), *[None] * metric.scale.takes_plain_tolerance]
    return next((key for key in keys if key in given), False)


def given_tolerance(metric: Metric, given: Mapping[str | None, float]) -> float | None:
    return None if (key := tolerance_key(metric, given)) is False else given[key]


def read_tolerances(given: object, own: Collection[str] = ()) -> dict[str | None, float]:
    """By the metric's `shared_name`, or None for a number that names no metric. `own` are the user's names."""
    pairs = given.items() if isinstance(given, Mapping) else map(_name_and_amount, each_of(given))
    tolerances: dict[str | None, float] = {}
    shared: dict[str | None, float] = {}
    for typed, amount in pairs:
        name, number = None if typed is None else metric_key(typed), _number(amount)
        check_metric("--tolerance", name, [*ANY_METRIC, *own])
        if number is None or isinstance(number, str):
            raise RealgapError(
                f'--tolerance takes a number, such as 0.05, or a metric and one, such as "tpr=0.03", not {amount!r}.'
            )
        if not (isinstance(number, Real) and 0 < float(number) < math.inf):
            raise RealgapError(f"--tolerance must be a number above 0, not {number!r}.")
        tolerances[name] = float(number)
        if shared.setdefault(key := name and shared_name(name), tolerances[name]) != tolerances[name]:
            same = " and ".join(each for each in tolerances if each and shared_name(each) == key)
            whose = f"for {same}{', which are one test' * (' ' in same)}" if name else "that name no metric"
            raise RealgapError(f"--tolerance has two values {whose}. Give one.")
    return shared


def read_requirements(given: object, own: Collection[str] = ()) -> tuple[Requirement, ...]:
    if isinstance(given, Mapping):
        raise RealgapError('--require takes texts that say which way each bound goes, such as "tpr>=0.7".')
    return tuple(dict.fromkeys(_requirement(str(text), own) for text in each_of(given)))


def _requirement(text: str, own: Collection[str]) -> Requirement:
    name, *rest = re.split(r"([<>]\s*=?)(?!.*\])", text.replace("≥", ">=").replace("≤", "<="))
    metric, names = metric_key(name), [*ANY_METRIC, IMPACT_RATIO, *own]
    if not rest and metric in names:
        raise RealgapError(
            f"--require got only \"{text}\". Put it in quotes, as in --require '{metric}>=0.7'. Without them a shell "
            'reads > and < as redirections, and may have made a file with a name like "=0.7".',
            f'require= needs a bound for "{text}", such as "{metric}>=0.7".',
        )
    if len(rest) != 2 or "=" in split_name(name)[0] or not isinstance(level := _number(rest[1]), float):
        raise RealgapError(
            f'--require takes a metric, one of >=, >, <= and <, and a number, such as "tpr>=0.7", not "{text}".'
        )
    check_metric("--require", metric, names)
    base, mark = split_name(name.strip())
    typed = name.strip() if metric in own else plain_name(base) + mark
    requirement = Requirement(typed, "".join(rest[0].split()), level)
    if metric == IMPACT_RATIO and requirement.is_ceiling:
        raise RealgapError('The most selected group has an impact ratio of 1, so give a floor: "impact_ratio>=0.8".')
    if metric == IMPACT_RATIO or (metric in ANY_METRIC and metric not in own):
        requirement.check_level(ANY_METRIC.get(metric))
    return requirement


def each_of(given: object) -> list[object]:
    is_list = isinstance(given, Iterable) and not isinstance(given, str) and getattr(given, "ndim", None) != 0
    return [] if given is None else list(given) if is_list else [given]  # type: ignore[call-overload]


def _name_and_amount(item: object) -> tuple[object, object]:
    if isinstance(item, str) and re.sub(r"\[.*\]", "", item).count("=") > 1:
        raise RealgapError(f'--tolerance takes one metric at a time, not "{item}". Give it once for each.')
    name, equals, amount = item.rpartition("=") if isinstance(item, str) else ("", "", item)
    return name if equals else None, amount


def _number(amount: object) -> object:
    """Text as a float, if it is a number or a percentage. All else stays as it is."""
    if isinstance(amount, str) and (found := _NUMBER.fullmatch(amount.strip())):
        return float(Decimal(found[1]) / (100 if found[2] else 1))
    return amount
