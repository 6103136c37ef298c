"""`realgap.remedy`."""

from collections.abc import Iterable, Sequence
from os import PathLike

from realgap.analysis.remedy.fixes import REMEDIES
from realgap.analysis.remedy.result import Remedies, run_remedies
from realgap.analysis.settings import Named, Settings, find_metrics, named_pairs
from realgap.checks import check_choice
from realgap.data.columns.groups import find_attribute
from realgap.data.narrow import only_seed as narrowed
from realgap.errors import RealgapError
from realgap.workflows.source import is_folder, predictions_from


def remedy(
    run: str | PathLike[str],
    *,
    by: str | None = None,
    remedies: str | Sequence[str] | None = None,
    groups: str | Sequence[str] | None = None,
    intersect: bool = False,
    metrics: str | Iterable[str] | None = None,
    reference: Named | None = None,
    tolerance: float | None = None,
    flag_is: str | None = None,
    only_seed: object = None,
) -> Remedies:
    """Fit remedies on a run's validation rows, and show on its test rows who gains, who loses and at what cost.

    Arguments that are not listed here are as in `audit`.

    Parameters
    ----------
    by
        The attribute whose groups get their own calibration or threshold. By default the first or, with
        `intersect`, the intersection. Every attribute is judged.
    remedies
        Of "ensemble", "recalibration", "equal-tpr", "equal-fpr" and "equal-selection-rate". By default all.
    metrics
        By default the rates. The accuracy is always among them.
    """
    typed = [remedies] if isinstance(remedies, str) else remedies or ()
    names = list(dict.fromkeys(str(name).strip().lower().replace("_", "-") for name in typed))
    for name in names:
        check_choice("--remedy", name, REMEDIES)
    settings = Settings(None, None, named_pairs("--reference", reference), find_metrics(metrics), tolerance, flag_is)
    if not is_folder(run):
        raise RealgapError("Remedies are fitted on a run's validation rows. Name a folder that `realgap sweep` made.")
    predictions = predictions_from(run, groups=groups, intersect=intersect)
    attribute = (
        predictions.attributes[-1 if intersect else 0] if by is None else find_attribute(predictions.attributes, by)
    )
    return run_remedies(
        predictions if only_seed is None else narrowed(predictions, only_seed), attribute.name, names, settings
    )
