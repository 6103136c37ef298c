"""Options that pair a metric with a number: `--tolerance tpr=0.03` and `--require 'tpr>=0.7'`."""

import operator
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import NDArray

from realgap.checks import FRACTION, check_choice
from realgap.errors import RealgapError
from realgap.metrics import METRICS
from realgap.metrics.scales import AREA, RATE

IMPACT_RATIO = "impact_ratio"
_ELSEWHERE = {
    **dict.fromkeys(("sensitivity", "recall"), "Did you mean tpr?"),
    "precision": "Did you mean ppv?",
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

    def __str__(self) -> str:
        return f"{self.metric}{self.sign}{self.level:.12g}"


def metric_key(name: object) -> str:
    """A metric's name, whatever its case, and with dashes or spaces for its underscores."""
    return re.sub(r"[-\s]+", "_", str(name).strip().lower())


def check_metric(option: str, name: str | None, choices: Iterable[str]) -> None:
    """By its spelling, the nearest name to "sensitivity" would be "specificity"."""
    if name in _ELSEWHERE:
        raise RealgapError(f'{option} cannot be "{name}". {_ELSEWHERE[name]}')
    check_choice(option, name, choices)


def shared_name(metric: str) -> str:
    """The name that a metric has in common with its mirror image."""
    return METRICS[metric].mirror_of or metric


def is_out_of_one(metric: str) -> bool:
    """Whether it is a rate or an area, in which 0.05 means five points out of a hundred."""
    return METRICS[metric].scale in (RATE, AREA)


def read_tolerances(given: object) -> dict[str | None, float]:
    """By the metric's name as given. The key None is for a number that names no metric."""
    pairs = given.items() if isinstance(given, Mapping) else map(_name_and_amount, _each(given))
    tolerances: dict[str | None, float] = {}
    shared: dict[str | None, float] = {}
    for typed, amount in pairs:
        name, number = None if typed is None else metric_key(typed), _number(amount)
        check_metric("--tolerance", name, METRICS)
        if number is None or isinstance(number, str):
            raise RealgapError(
                f'--tolerance takes a number, such as 0.05, or a metric and one, such as "tpr=0.03", not {amount!r}.'
            )
        FRACTION("--tolerance", number)
        tolerances[name] = float(number)  # type: ignore[arg-type]
        if shared.setdefault(key := name and shared_name(name), tolerances[name]) != tolerances[name]:
            same = " and ".join(each for each in tolerances if each and shared_name(each) == key)
            whose = f"for {same}{', which are one test' * (' ' in same)}" if name else "that name no metric"
            raise RealgapError(f"--tolerance has two values {whose}. Give one.")
    return tolerances


def read_requirements(given: object) -> tuple[Requirement, ...]:
    if isinstance(given, Mapping):
        raise RealgapError('--require takes texts that say which way each bound goes, such as "tpr>=0.7".')
    return tuple(dict.fromkeys(_requirement(str(text)) for text in _each(given)))


def _requirement(text: str) -> Requirement:
    name, *rest = re.split(r"([<>]\s*=?)", text.replace("≥", ">=").replace("≤", "<="))
    metric, names = metric_key(name), [*METRICS, IMPACT_RATIO]
    if not rest and metric in names:
        raise RealgapError(
            f"--require got only \"{text}\". Put it in quotes, as in --require '{metric}>=0.7'. Without them a shell "
            'reads > and < as redirections, and may have made a file with a name like "=0.7".',
            f'require= needs a bound for "{text}", such as "{metric}>=0.7".',
        )
    if len(rest) != 2 or "=" in name or not isinstance(level := _number(rest[1]), float):
        raise RealgapError(
            f'--require takes a metric, one of >=, >, <= and <, and a number, such as "tpr>=0.7", not "{text}".'
        )
    check_metric("--require", metric, names)
    requirement = Requirement(metric, "".join(rest[0].split()), level)
    if metric == IMPACT_RATIO and requirement.is_ceiling:
        raise RealgapError('The most selected group has an impact ratio of 1, so give a floor: "impact_ratio>=0.8".')
    is_fraction = metric == IMPACT_RATIO or not METRICS[metric].scale.is_ratio
    if is_fraction and not 0 < level < 1:
        hint = f" For {level:g}%, write {level:g}% or {level / 100:g}." if 1 < level < 100 else ""
        raise RealgapError(f'--require needs a level between 0 and 1 for {metric}, which "{text}" lacks.{hint}')
    return requirement


def _each(given: object) -> list[object]:
    is_list = isinstance(given, Iterable) and not isinstance(given, str) and getattr(given, "ndim", None) != 0
    return [] if given is None else list(given) if is_list else [given]  # type: ignore[call-overload]


def _name_and_amount(item: object) -> tuple[object, object]:
    if isinstance(item, str) and item.count("=") > 1:
        raise RealgapError(f'--tolerance takes one metric at a time, not "{item}". Give it once for each.')
    name, equals, amount = item.rpartition("=") if isinstance(item, str) else ("", "", item)
    return name if equals else None, amount


def _number(amount: object) -> object:
    """Text as a float, if it is a number or a percentage. All else stays as it is."""
    if isinstance(amount, str) and (found := _NUMBER.fullmatch(amount.strip())):
        return float(Decimal(found[1]) / (100 if found[2] else 1))
    return amount
