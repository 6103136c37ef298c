"""`realgap.plan`."""

from realgap.analysis.plan import Plan, run_plan
from realgap.analysis.settings import PlanSettings, find_metrics
from realgap.errors import RealgapError


def plan(
    *,
    share: float,
    gap: float | None = None,
    rows: int | None = None,
    metric: str = "auc",
    prevalence: float | None = None,
    value: float | None = None,
    reference_share: float | None = None,
    flag_rate: float | None = None,
    seeds: int = 1,
    seed_sd: float = 0.0,
    tests: int = 1,
    power: float = 0.8,
) -> Plan:
    """Find the rows and seeds that a gap needs, or the smallest gap that some rows can detect.

    Parameters
    ----------
    share, reference_share
        The group's share of the rows, and the reference's (by default all the others).
    gap, rows
        Give `gap` to learn the rows, `rows` to learn the smallest gap, or both.
    metric, value
        The metric and the reference's expected value: by default 0.75 for the AUC and 0.5, the
        hardest case, for a rate. The group is taken to lie towards 0.5, which is the harder way.
    prevalence, flag_rate
        The shares of rows that are positive and that are flagged, where the metric depends on them.
    seeds, seed_sd
        The seeds to be trained, and how much the seed alone moves the gap: `seed_sd` in a pilot audit.
    tests
        How many gaps the audit will test: groups compared × metrics.
    power
        The chance of success to plan for.

    Examples
    --------
    >>> plan(gap=0.05, prevalence=0.13, share=0.09).rows_to_detect > 20_000
    True
    """
    try:
        chosen, *others = find_metrics(metric)
    except RealgapError as error:  # here the keyword is in the singular
        raise RealgapError(error.on_command_line, str(error).replace("metrics", "metric", 1)) from None
    if others:
        raise RealgapError("A plan is for one metric. Plan each in turn, and collect the most rows that any needs.")
    return run_plan(
        PlanSettings(
            share, gap, prevalence, value, reference_share, flag_rate, seed_sd, chosen, rows, seeds, tests, power
        )
    )
