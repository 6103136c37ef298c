"""How an audit or a comparison was worked out, in words that are true of its own metrics and rows."""

from collections.abc import Iterator, Sequence

from realgap.metrics import Metric
from realgap.report import words
from realgap.report.numbers import Row
from realgap.report.text import capitalised
from realgap.report.view import View

_DESIGNS = {"clustered": "clustered rows", "weighted": "sampling weights"}
_OF_A_MEAN = (
    "the wider of Student's limits and ones that allow for skew (Pearson III, on the sample with one more extreme row)"
)
_OF_A_FUNCTION = "limits from resampling in half-samples of its clusters, or none where those cannot be trusted"


def of_audit(view: View, software: str, subject: str) -> str:
    settings, names = view.settings, words.VERDICTS
    several = settings["n_seeds"] > 1
    models = f"{settings['n_seeds']:,} independently seeded trainings" if several else "one model"
    shown = dict(view["gaps"].select("attribute", "reference").rows())
    references = "; ".join(f"{attribute}: {name}" for attribute, name in shown.items()) or "none is shown"
    metrics = ", ".join(metric.title for metric in view.audited)
    seeds = ", with the variance between seeds added under a Student factor" if several else ""
    return words.sentences(
        f"We audited {models} with {software} ({subject}).",
        f"Each group was compared with a reference ({references}) on: {metrics}.",
        *_rows(settings),
        *_limits(view, "each side", "a Clopper-Pearson interval on its effective sample size"),
        f"The two sides were combined by the method of variance estimates recovery (MOVER){seeds}.",
        f'The verdict was "{names["equivalent"]}" if the interval lay within the tolerance, otherwise "{names["gap"]}" '
        f"if the adjusted p-value was below {1 - settings['confidence_level']:g}, and otherwise "
        f'"{names["inconclusive"]}". P-values were adjusted by {words.CORRECTION}.',
    )


def of_comparison(view: View, software: str) -> str:
    of_a_proportion = (
        "a Clopper-Pearson interval for its gains and for its losses, joined by the method of variance estimates "
        "recovery"
    )
    return words.sentences(
        f"We compared the two on the same rows with {software}.",
        *_rows(view.settings),
        *_limits(view, "each group's change", of_a_proportion),
        "The variance between any seeds was added under a Student factor. A gap was called narrowed or widened only if "
        "both the difference and the sum of its two values differed from zero.",
    )


def _rows(settings: Row) -> Iterator[str]:
    if settings["horizon"] is not None:
        yield (
            "Rows whose outcome at the horizon is known were weighted by the inverse of their Kaplan-Meier probability "
            "of remaining uncensored, estimated within each group. That assumes that, within a group, censoring tells "
            "nothing of the outcome or the score."
        )
    if design := " and ".join(name for key, name in _DESIGNS.items() if settings[key]):
        yield f"All intervals allow for {design}."


def _limits(view: View, what: str, of_a_proportion: str) -> Iterator[str]:
    """A sentence for each way of finding limits that was used."""
    ways: dict[str, list[Metric]] = {}
    for metric in view.audited:
        of_others = _OF_A_MEAN if metric.formula.terms.is_skewed else "Student's limits"
        way = _OF_A_FUNCTION if metric.is_own else of_a_proportion if metric.scale.is_proportion else of_others
        ways.setdefault(way, []).append(metric)
    for way, metrics in ways.items():
        yield capitalised(f"{_for(metrics) if len(ways) > 1 else ''}{what} received {way}.")


def _for(metrics: Sequence[Metric]) -> str:
    if all(metric.scale.is_proportion for metric in metrics):
        return "for a proportion, "
    return f"for {words.listed([metric.title for metric in metrics])}, "
