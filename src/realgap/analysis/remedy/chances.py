"""For which groups a remedy is worth fitting, judged on the validation rows alone."""

import numpy as np
import polars as pl

from realgap.analysis.grouping import Grouping
from realgap.analysis.measure import measure
from realgap.analysis.model import Model
from realgap.analysis.remedy.fixes import EQUALISED, FEWEST_CASES, Choice, Fitter
from realgap.analysis.settings import Settings
from realgap.analysis.tables import Columns, first_that_holds, table, text, whole
from realgap.data.predictions import Attribute
from realgap.metrics import METRICS
from realgap.metrics.rules import recorded
from realgap.stats.arrays import Bools, Floats
from realgap.stats.contrasts import gap
from realgap.stats.narrowing import WORTH_TRYING, chance_to_narrow, unit
from realgap.stats.own_line import own_line_p_value

TOO_FEW = f"it has under {FEWEST_CASES} validation cases"
TOO_FEW_IN_REFERENCE = f"its reference has under {FEWEST_CASES} validation cases"
COIN_TOSS = "too few validation cases to show that it beats a coin toss"
NO_GAP = "the validation rows show no gap that a threshold would surely narrow"
SAME_LINE = "the validation rows do not show that its calibration differs"
_OWN_LINE_BELOW = 0.01
"""The p-value below which a group's own calibration is worth its noise."""
_STEPS = 20
"""A chance is rounded down to one of so many. It is no finer than that, and its digits would give a count away."""


def choose(fitter: Fitter, remedy: str, reference: int, *, by_name: bool) -> tuple[Choice, pl.DataFrame]:
    """Whom to fit a remedy for, and a row on each known group. One that is asked for `by_name` spares none."""
    groups, fittable = np.arange(len(fitter.tested.groups)), fitter.fittable(remedy)
    listed = np.array(fitter.tested.known)
    if remedy in EQUALISED:
        listed[reference] = False
        choice, columns = _thresholds(fitter, remedy, reference, listed, by_name)
    else:
        differs = np.array([group in fittable and _calibration_differs(fitter, group) for group in groups.tolist()])
        choice = Choice(fittable if by_name else np.flatnonzero(differs).tolist())
        columns = {"reason": text(first_that_holds({TOO_FEW: ~np.isin(groups, fittable), SAME_LINE: ~differs}))}
    return choice, table(
        attribute=text([fitter.tested.name] * len(groups)),
        group=text(fitter.tested.groups),
        n_cases=fitter.n_cases(remedy),
        fitted=np.isin(groups, choice.groups),
        **columns,
    ).filter(listed)


def _thresholds(fitter: Fitter, remedy: str, reference: int, compared: Bools, by_name: bool) -> tuple[Choice, Columns]:
    """If any group keeps the common threshold, so does the reference. To move it would move that group's gap."""
    fittable, n_cases = fitter.fittable(remedy), fitter.n_cases(remedy)
    choice = Choice(fittable)
    chance, factor = _chances(fitter, remedy, choice, reference)
    if not by_name and not (compared.any() and (chance[compared] >= WORTH_TRYING).all()):
        others = [group for group in fittable if group != reference and reference in fittable]
        chance, factor = _chances(fitter, remedy, Choice(others, reference), reference)
        choice = Choice([group for group in others if chance[group] >= WORTH_TRYING], reference)
    toss = chance < WORTH_TRYING
    reasons = {
        TOO_FEW: n_cases < FEWEST_CASES,
        TOO_FEW_IN_REFERENCE: np.isnan(chance),
        COIN_TOSS: toss & (factor != 1),
        NO_GAP: toss,
    }
    return choice, {
        "reference": text([fitter.tested.groups[reference]] * len(chance)),
        "chance": np.floor(chance * _STEPS + 1e-9).clip(max=_STEPS - 1) / _STEPS,
        "cases_needed": whole(np.where(toss & (factor > 1), 100 * np.ceil(n_cases * factor / 100), np.nan)),
        "reason": text(first_that_holds(reasons)),
    }


def _chances(fitter: Fitter, remedy: str, choice: Choice, reference: int) -> Floats:
    """Each group's chance, and the factor on the validation rows that it needs. NaN where either side has too few."""
    n_groups = len(fitter.tested.groups)
    found = np.full((2, n_groups), np.nan)
    if reference not in fitter.fittable(remedy) or not (
        groups := [each for each in choice.groups if each != reference]
    ):
        return found
    names = tuple(map(str, range(n_groups + 1)))
    grouping = Grouping([Attribute("", names, fitter.codes.astype(np.int32), (True,) * len(names))], [reference])
    model, metric = Model.of(fitter.validation, Settings()), METRICS[EQUALISED[remedy]]
    rules = model.rule, recorded(fitter.validation_flags(remedy, choice))
    old, new = (measure(model.sample, grouping, [metric.at(rule)]) for rule in rules)
    before, after = (gap(each.groups[groups, 0], each.references[groups, 0]) for each in (old, new))
    found[:, groups] = chance_to_narrow(before, after, unit(float(new.groups.value[reference, 0])))
    return found


def _calibration_differs(fitter: Fitter, group: int) -> bool:
    rows, seeds = fitter.validation, fitter.validation.independent
    logits, risks = fitter.logits[0][seeds], fitter.common_risks[0][seeds]
    return (
        own_line_p_value(logits, risks, rows.label, fitter.codes == group, fitter.weight, rows.cluster)
        < _OWN_LINE_BELOW
    )
