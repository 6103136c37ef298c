"""`realgap.remedy`."""

from __future__ import annotations

from collections.abc import Sequence

from realgap.analysis.remedy.fixes import REMEDIES
from realgap.analysis.settings import Settings
from realgap.checks import check_choice
from realgap.data.columns.groups import find_attribute
from realgap.data.narrow import only_seed
from realgap.errors import RealgapError
from realgap.options.declare import FilePath, option, takes
from realgap.options.judging import Judging, OneSeed
from realgap.options.reading import Attributes
from realgap.results.remedies import Remedies, run_remedies
from realgap.workflows.source import is_folder, predictions_from


class RemedyOptions(Attributes, Judging, OneSeed):
    run: FilePath = option("RUN", kw_only=False)
    """A run with validation rows."""
    by: str | None = option("COL", default=None)
    """The attribute to close gaps in. Default: the first, or the intersection. All are judged."""
    remedies: str | Sequence[str] | None = option(
        "NAME", default=None, spelling="--remedy", repeats=True, listed=REMEDIES
    )
    """A remedy to try, for every group. Default: all, each for the groups for which it is no coin toss."""


@takes(RemedyOptions)
def remedy(options: RemedyOptions) -> Remedies:
    """Fit remedies on a run's validation rows, and show on its test rows who gains, who loses and at what cost.

    The metrics are by default the rates, and the accuracy is always among them.

    Returns
    -------
    Remedies
        A comparison's tables for each remedy, beside the model as it is. ``candidates`` has each one's `Predictions`,
        and ``chances`` says whom each is likely to help.

    Examples
    --------
    >>> import tempfile, numpy as np, realgap
    >>> rng = np.random.default_rng(0)
    >>> risk, sex = rng.random(2000), rng.choice(["F", "M"], 2000)
    >>> table = {"risk": risk, "sex": sex, "died": rng.random(2000) < risk}
    >>> with tempfile.TemporaryDirectory() as run:
    ...     _ = realgap.sweep(table, label="died", groups="sex", model="logistic", seeds=1, out=run, progress=False)
    ...     result = remedy(run, by="sex", remedies="equal-tpr")
    >>> list(result.candidates)
    ['equal-tpr']
    """
    typed = [options.remedies] if isinstance(options.remedies, str) else options.remedies or ()
    names = list(dict.fromkeys(str(name).strip().lower().replace("_", "-") for name in typed))
    for name in names:
        check_choice("--remedy", name, REMEDIES)
    settings = Settings.from_options(options)
    if not is_folder(options.run):
        raise RealgapError("Remedies are fitted on a run's validation rows. Name a folder that `realgap sweep` made.")
    predictions = predictions_from(options.run, **options.of(Attributes))
    usual = predictions.attributes[-1 if options.intersect else 0]
    attribute = usual if options.by is None else find_attribute(predictions.attributes, options.by)
    if options.only_seed is not None:
        predictions = only_seed(predictions, options.only_seed)
    return run_remedies(predictions, attribute.name, names, settings)
