"""What an audit is asked, checked once."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from realgap.analysis.disclosure import MIN_GROUP_SIZE
from realgap.checks import check_choice, check_count, check_range
from realgap.errors import RealgapError
from realgap.metrics import METRICS as METRICS  # reports take titles from here, as they may not import stats
from realgap.metrics import Metric
from realgap.stats.power import MOST_SEEDS

Named = str | Sequence[str] | Mapping[str, object]
"""Groups picked by name: "race=White", a list of those, or {"race": "White"}."""


@dataclass(frozen=True)
class Settings:
    """The choices of `realgap.audit` that concern the judging, not the reading."""

    threshold: float | None = None
    flag_rate: float | None = None
    reference: tuple[tuple[str, str], ...] = ()
    metrics: tuple[Metric, ...] = ()
    """Empty for the default set."""
    tolerance: float | None = None
    flag_is: str | None = None
    fail_on: str | None = None
    exclude: tuple[tuple[str, str], ...] = ()
    confidence_level: float = 0.95

    def __post_init__(self) -> None:
        check_range("--threshold", self.threshold, -math.inf, math.inf)
        check_range("--flag-rate", self.flag_rate, 0, 1)
        check_range("--tolerance", self.tolerance, 0, 1)
        check_choice("--flag-is", self.flag_is, ("benefit", "harm"))
        check_choice("--fail-on", self.fail_on, ("gap", "not-equivalent"))
        if self.threshold is not None and self.flag_rate is not None:
            raise RealgapError("--threshold and --flag-rate both set the threshold. Give one of them.")
        if self.fail_on and not self.metrics:
            raise RealgapError(
                "A gate needs an explicit --metric, such as --metric tpr. When base rates differ, "
                "no imperfect model can be equal on every metric, so choose those that matter."
            )
        if self.exclude and not self.fail_on:
            raise RealgapError("--exclude leaves a group out of a gate, so it needs --fail-on.")

    @property
    def cut(self) -> dict[str, float | None]:
        """How rows are flagged, as plain numbers."""
        given = {"threshold": self.threshold, "flag_rate": self.flag_rate}
        return {name: None if value is None else float(value) for name, value in given.items()}


@dataclass(frozen=True)
class StudySettings:
    """The choices of `realgap.study`."""

    epsilon: float
    equal_size: int | None
    draws: int
    resamples: int
    resample_rows: bool
    random_state: int
    min_group_size: int = MIN_GROUP_SIZE
    confidence_level: float = 0.95

    def __post_init__(self) -> None:
        check_range("--epsilon", self.epsilon, 0, 1)
        check_count("--equal-size", self.equal_size, 2, 10**9)
        check_count("--draws", self.draws, 1, 1000)
        check_count("--resamples", self.resamples, 100, 100_000)
        check_count("--random-state", self.random_state, 0, 2**32 - 1)
        check_count("--min-group-size", self.min_group_size, 1, 10**9)
        for name, value in vars(self).items():  # JSON takes no NumPy scalars
            plain = {"epsilon": float, "confidence_level": float, "resample_rows": bool}.get(name, int)
            vars(self)[name] = None if value is None else plain(value)


@dataclass(frozen=True)
class PlanSettings:
    """The choices of `realgap.plan`."""

    share: float
    gap: float | None
    prevalence: float | None
    value: float | None
    reference_share: float | None
    flag_rate: float | None
    seed_sd: float
    metric: Metric
    rows: int | None
    seeds: int
    tests: int
    power: float
    confidence_level: float = 0.95

    def __post_init__(self) -> None:
        for name in ("share", "gap", "prevalence", "value", "reference_share", "flag_rate"):
            check_range(f"--{name.replace('_', '-')}", getattr(self, name), 0, 1)
        check_range("--seed-sd", self.seed_sd or None, 0, 1)
        check_range("--power", self.power, 0.499, 1)
        check_count("--rows", self.rows, 2, 10**10)
        check_count("--seeds", self.seeds, 1, int(MOST_SEEDS))
        check_count("--tests", self.tests, 1, 10**6)
        if self.gap is None and self.rows is None:
            raise RealgapError("Give --gap to learn the rows needed, or --rows to learn the smallest detectable gap.")
        if self.seed_sd and self.seeds == 1:
            raise RealgapError("One seed cannot measure how seeds vary. With --seed-sd, give --seeds 2 or more.")
        if self.share + (self.reference_share or 0) > 1 + 1e-9:
            raise RealgapError("--share and --reference-share add up to more than 1.")


def find_metrics(names: str | Iterable[str] | None) -> tuple[Metric, ...]:
    typed = (
        [] if names is None else list(names) if isinstance(names, Iterable) and not isinstance(names, str) else [names]
    )
    if isinstance(names, Mapping) or any(map(callable, typed)):
        raise RealgapError(f"metrics takes names, not functions of your own. Choose from: {', '.join(METRICS)}.")
    keys = dict.fromkeys(str(name).strip().lower().replace("-", "_") for name in typed)
    for key in keys:
        check_choice("--metric", key, METRICS)
    return tuple(METRICS[key] for key in keys)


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
            raise RealgapError(f'{option} takes COLUMN=VALUE, and "{text}" has no "=".')
        pairs.append((column, value))
    return tuple(pairs)
