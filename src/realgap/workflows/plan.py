"""`realgap.plan`."""

from realgap.analysis.settings import find_metrics
from realgap.errors import RealgapError
from realgap.options.declare import takes
from realgap.options.planning import PlanOptions
from realgap.results.plan import Plan, run_plan


@takes(PlanOptions)
def plan(options: PlanOptions) -> Plan:
    """Find the rows and seeds that a gap needs, or the smallest gap that some rows can detect.

    Give `gap` to learn the rows, `rows` to learn the smallest gap, or both. The group is taken to lie the harder way
    from the reference: towards 0.5 for a rate, and higher for an error. What else is assumed is printed.

    Returns
    -------
    Plan
        Its ``rows_to_detect`` and ``rows_to_rule_out`` count the whole test set. ``smallest_gap`` is for `rows`.

    Examples
    --------
    >>> plan(gap=0.05, prevalence=0.13, share=0.09).rows_to_detect > 20_000
    True
    """
    try:
        chosen, *others = find_metrics(options.metric)
        if others:
            raise RealgapError("A plan is for one metric. Plan each in turn, and collect the most rows that any needs.")
        return run_plan(options, chosen)
    except RealgapError as error:  # here the keyword is in the singular
        raise RealgapError(error.on_command_line, str(error).replace("metrics=", "metric=")) from None
