"""Quick versions of benchmarks/outcome_simulate.py. The bounds allow for their few replications."""

import pytest

from benchmarks import outcome_simulate, trials
from benchmarks.outcome_worlds import Censored, Forecasts, Risks, Values, World

SMALL = (1000, 10, 49)


@pytest.mark.parametrize(
    "world",
    [
        World(Values("Log-normal, SD 1.5"), design="patients", sizes=SMALL),
        World(Forecasts("90% zeros"), worse=2.0, sizes=SMALL),
        World(Risks(0.03), sizes=SMALL),
        World(Censored(), sizes=(1000, 400)),
    ],
    ids=lambda world: type(world.kind).__name__,
)
def test_intervals_cover_and_false_alarms_are_rare(world):
    results = outcome_simulate.run(world, 120)
    assert outcome_simulate.coverage(results) >= 0.9
    assert trials.false_alarms(results) <= 0.075


def test_welchs_interval_and_the_bootstrap_miss_where_ours_holds():
    welch, bootstrap, ours, _ = outcome_simulate.beside_rivals(World(Values("90% zeros"), sizes=(300, 10)), 80)
    assert max(welch[0], bootstrap[0]) < 0.8 < 0.93 < ours[0]


def test_from_200_normal_rows_ours_is_little_wider_than_welchs():
    *_, width = outcome_simulate.beside_rivals(World(Values("Normal"), sizes=(200, 200)), 40)
    assert 1 < width[0] <= 1.15
