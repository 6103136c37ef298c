"""What an audit is asked, checked once."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from realgap.checks import FRACTION
from realgap.errors import RealgapError
from realgap.metrics import ANY_METRIC, CATALOGUES, Metric
from realgap.metrics.names import metric_key, name_of, split_name
from realgap.metrics.own import own_metric
from realgap.options.amounts import (
    Requirement,
    check_metric,
    each_of,
    given_tolerance,
    names_for,
    read_requirements,
    read_tolerances,
    shared_name,
)
from realgap.options.judging import Criteria, Gating, Judging, Named, Thresholds
from realgap.wording import listing


class Settings(Thresholds, Criteria):
    """The options that concern the judging, with their names of metrics and groups parsed."""

    reference: tuple[tuple[str, str], ...] = ()
    metrics: tuple[Metric, ...] = ()
    """Empty for the default set."""
    fail_on: str | None = None
    require: tuple[Requirement, ...] = ()
    exclude: tuple[tuple[str, str], ...] = ()

    @classmethod
    def from_options(cls, options: Judging) -> Settings:
        """With the thresholds and the gate of a verb that has them."""
        gate = options if isinstance(options, Gating) else Gating()
        metrics = find_metrics(options.metrics)
        return cls(
            **options.of(Criteria) | (options.of(Thresholds) if isinstance(options, Thresholds) else {}),
            reference=named_pairs("--reference", options.reference),
            metrics=metrics,
            fail_on=gate.fail_on,
            require=read_requirements(gate.require, _own_names(metrics)),
            exclude=named_pairs("--exclude", gate.exclude),
        )

    def __post_init__(self) -> None:
        super().__post_init__()
        _ = self.tolerances
        if self.fail_on and not self.metrics:
            raise RealgapError(
                "A gate needs an explicit --metric, such as --metric tpr. When base rates differ, "
                "no imperfect model can be equal on every metric, so choose those that matter."
            )
        if self.exclude and not (self.fail_on or self.require):
            raise RealgapError("--exclude leaves a group out of a gate, so it needs --fail-on or --require.")

    @cached_property
    def tolerances(self) -> dict[str | None, float]:
        """Those that the user set, of which `given_tolerance` picks a metric's."""
        return read_tolerances(self.tolerance, _own_names(self.metrics))

    def check_tolerances(self, judged: Sequence[Metric]) -> None:
        """Refuse a tolerance that none of these metrics would take, or that is too large for a fraction."""
        for metric in judged:
            if metric.scale.is_proportion or metric.ideal == 1:
                FRACTION("--tolerance", given_tolerance(metric, self.tolerances))
        for name in self.tolerances:
            if name and not any(name in map(shared_name, names_for(metric)) for metric in judged):
                raise RealgapError(
                    f"--tolerance names {name}, which is not among the metrics judged: "
                    f"{listing([metric.name for metric in judged], 20)}. Name it with --metric, or drop its tolerance."
                )
            if name is None and not any(metric.scale.takes_plain_tolerance for metric in judged):
                raise RealgapError(
                    "A --tolerance that names no metric is for rates and the AUC, and none is judged. "
                    f'Name the metric, as in "{judged[0].name}=0.01".'
                )

    @property
    def outcomes(self) -> set[str]:
        """Those that have every metric that was asked for, and take a threshold if there is one."""
        keys = (*filter(None, self.tolerances), *(metric_key(each.metric) for each in self.require))
        named = {split_name(key)[0] for key in keys if key not in _own_names(self.metrics)} & ANY_METRIC.keys()
        named |= {metric.base for metric in self.metrics if not metric.is_own}
        is_cut = self.threshold is not None or self.flag_rate is not None
        return {name for name, own in CATALOGUES.items() if named <= own.keys() and (name == "binary" or not is_cut)}

    @property
    def cut(self) -> dict[str, float | list[float] | None]:
        """How rows are flagged, as plain numbers."""
        threshold = [*self.thresholds] if len(self.thresholds) > 1 else next(iter(self.thresholds), None)
        return {"threshold": threshold, "flag_rate": self.flag_rate and float(self.flag_rate)}


def find_metrics(given: object) -> tuple[Metric, ...]:
    """From names and functions, or a dictionary of those. Each is yet to be fitted to the outcome."""
    if isinstance(given, Mapping):
        metrics = [_find_metric(each, str(name).strip()) for name, each in given.items()]
    else:
        metrics = list(dict.fromkeys(map(_find_metric, [given] if callable(given) else each_of(given))))
    for name, times in Counter(metric.name for metric in metrics).items():
        if times > 1 or not name:
            raise RealgapError(
                f'Each metric needs a name of its own, which "{name}" is not. Name them in a dictionary.'
            )
    return tuple(metrics)


def _find_metric(asked: object, name: str | None = None) -> Metric:
    if callable(asked) and name_of(asked) is None:
        return own_metric(asked, name)
    key = name_of(asked) if callable(asked) else metric_key(asked)
    check_metric("--metric", key, ANY_METRIC)
    if key not in ANY_METRIC:
        raise RealgapError(f'--metric judges every class or threshold together. Give it "{split_name(str(key))[0]}".')
    return ANY_METRIC[key] if name is None else replace(ANY_METRIC[key], name=name, mirror_of=None)


def _own_names(metrics: Sequence[Metric]) -> list[str]:
    """The keys of the names that the user has given."""
    return [metric_key(metric.name) for metric in metrics if metric.name != metric.base]


def named_pairs(option: str, named: Named | None) -> tuple[tuple[str, str], ...]:
    """(column, value) pairs from any of the ways to name groups."""
    if isinstance(named, Mapping):
        return tuple(
            (str(column), str(value))
            for column, values in named.items()
            for value in (values if isinstance(values, list | tuple | set) else [values])
        )
    pairs = []
    for text in named if isinstance(named, list | tuple | set) else [] if named is None else [named]:
        column, equals, value = str(text).partition("=")
        if not equals:
            raise RealgapError(f'{option} takes COLUMN=VALUE, such as "race={text}", and "{text}" has no "=".')
        pairs.append((column, value))
    return tuple(pairs)
