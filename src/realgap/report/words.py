"""The names of verdicts and metrics, and the phrases that every kind of result shares."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence

from realgap.analysis.disclosure.bounds import WITHHELD, Figure, least, most
from realgap.metrics import Metric
from realgap.report.numbers import Row
from realgap.report.text import capitalised
from realgap.report.view import View
from realgap.wording import count

VERDICTS = {
    "gap": "real gap",
    "equivalent": "within tolerance",
    "inconclusive": "cannot tell yet",
    "unchanged": "unchanged within tolerance",
    **{name: name for name in ("narrowed", "widened", "better", "worse", "higher", "lower", "yes", "no")},
    **{name: name for name in ("undefined", WITHHELD)},
}
"""The one wording of each verdict."""
CORRECTION = "Holm's step-down, weighted by each group's cases and sharpened by Hunter's bound for correlated metrics"
_RELATIVE = "That default is relative to the scale of these numbers: say what matters in their units with --tolerance."


def heading(verdict: str) -> str:
    """A title for all that have a verdict."""
    return capitalised(VERDICTS[verdict]) + ("s" if verdict == "gap" else "")


def tally(counts: Mapping[str, int]) -> str:
    """How many have each verdict, such as "2 real gaps, 1 within tolerance"."""
    found = (count(n, VERDICTS[v]) if v == "gap" else f"{n:,} {VERDICTS[v]}" for v, n in counts.items() if n)
    return ", ".join(found)


def sentences(*parts: str | None) -> str:
    """Those that are not empty, in a row."""
    return " ".join(filter(None, parts))


def both_names(metric: Metric) -> str:
    return metric.title if metric.plain == metric.title else f"{capitalised(metric.plain)} ({metric.title})"


def rows(n: int | str | None) -> str:
    """A number of rows. One that was published is text already."""
    return count(n, "row") if isinstance(n, int) else f"{n} rows"


def sides(row: Row) -> str:
    """Who is compared with whom."""
    own, other = f"{row['group']} ({rows(row['n'])})", f"{row['reference']} ({rows(row['reference_n'])})"
    return f"{row['attribute']}: {own} against {other}"


def listed(names: Sequence[str]) -> str:
    """As in "a, b and c"."""
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))


def subject(settings: Row, *parts: str) -> str:
    """The task, what is said of it, and how its rows were drawn."""
    design = [how for how in ("clustered", "weighted") if settings[how]]
    return f"{settings['task']}: {', '.join([*_outcome(settings), *parts, *design])}"


def _outcome(settings: Row) -> Iterator[str]:
    """A plain yes or no goes without saying."""
    if settings["outcome"] == "multiclass":
        yield f"{len(settings['classes']):,} classes"
    elif settings["outcome"] != "binary":
        yield "a forecast of a number" if settings["outcome"] == "continuous" else "a value for each row"
    if settings["horizon"] is not None:
        yield f"an event by time {settings['horizon']:,.10g}"
    if settings["better"]:
        yield f"{settings['better']} is better"


def thresholds(settings: Row) -> list[float]:
    """Those that were given."""
    given = settings["threshold"]
    return [] if given is None else given if isinstance(given, list) else [given]


def at_scores(cuts: Sequence[float]) -> str:
    return f"at score >= {listed([f'{cut:.10g}' for cut in cuts])}"


def at_first_threshold(settings: Row, title: str) -> str:
    """The title of what holds for only the first of several thresholds."""
    cuts = thresholds(settings)
    return f"{title} ({at_scores(cuts[:1])})" if len(cuts) > 1 else title


def level(settings: Row) -> str:
    return f"{100 * settings['confidence_level']:g}%"


def tests(number: Figure) -> str:
    if least(number) < most(number):
        return f"{least(number):,} to {most(number):,} tests"
    return count(int(most(number)), "test")


def family(view: View, members: str, definition: str) -> str:
    """What was tested together, and against what."""
    settings = view.settings
    return (
        f"P-values are adjusted for one family of {tests(settings['n_tests'])}: {members}. The correction is "
        f"{CORRECTION}. Intervals "
        f"are {level(settings)} and not adjusted. {definition} {_tolerances(view)}"
    ).rstrip()


def _tolerances(view: View) -> str:
    given, metrics = view.settings["tolerance"] or {}, view.audited
    if isinstance(given, Mapping):
        said = [f"{given[metric.name]:g} for the {metric.title}" for metric in metrics if metric.name in given]
        others = [metric for metric in metrics if metric.name not in given]
    else:
        takers = [metric for metric in metrics if metric.scale.takes_plain_tolerance]
        others = [metric for metric in metrics if not metric.scale.takes_plain_tolerance]
        are_rates = all(metric.is_out_of_one for metric in takers)
        whose = "rates and the AUC" if are_rates else f"the {listed([metric.title for metric in takers])}"
        said = [f"{given:g} for {whose}" if others else f"{given:g}"]
    defaults = listed([*dict.fromkeys(metric.scale.tolerance_in_words for metric in others)])
    stated = ", and otherwise ".join(filter(None, (", ".join(said), defaults)))
    follows_rows = any(metric.scale.takes_plain_tolerance and not metric.scale.is_proportion for metric in others)
    return sentences(stated and f"The tolerance is {stated}.", _RELATIVE if follows_rows else "")


def only_these_seeds(row: Row, settings: Row) -> bool:
    """Of a row with good news. Where its scope is withheld, the smaller claim is made."""
    return bool(settings["n_seeds"] > 1 and row["scope"] != "recipe")


def for_these_seeds(settings: Row, needed: Iterable[Figure | None]) -> str:
    """What good news holds for if a rare failed training could undo it, from each row's `seeds_for_recipe`."""
    seeds = [math.nan if each is None else most(each) for each in needed]
    enough = "more" if math.isnan(sum(seeds)) else f"{max(seeds):,.0f}"
    return f"for these {settings['n_seeds']:,} seeds only; {enough} with no failure would show it for the recipe"


def gate_result(fail_on: str, passed: bool) -> str:
    return f"Gate '{fail_on}' {'passed' if passed else 'FAILED'}"


def gate_counts(gate: Row) -> str:
    """From a gate's fields: its result, its count of each verdict, and any other reason for it."""
    counts = {name: n for name, n in gate.items() if name in VERDICTS}
    result, gaps = gate_result(gate["fail_on"], gate["passed"]), count(sum(counts.values()), "gap")
    return sentences(f"{result} on {gaps}: {tally(counts)}.", gate["reason"])
