"""Whether the columns that a pattern fits are named as the seeds of one recipe are."""

import re
from collections.abc import Sequence

from realgap.data.arguments.inputs import ScoreColumns
from realgap.data.columns.spelling import fold
from realgap.errors import RealgapError
from realgap.wording import listing

_COUNTER = re.compile(r"\d+|(?<![^\W_])[a-z]$")
"""A seed's number, or the letter that stands for one."""
_LETTERED_MODEL = re.compile(r"(model|method|algorithm|candidate|version|variant|vendor|arm)[\W_][a-z]$")
_HORIZON = re.compile(r"\d+[\W_]?(h|hrs?|hours?|d|days?|wks?|weeks?|mo|months?|y|yrs?|years?)(?![a-z])")
_SEED = re.compile(r"seed|run|fold")
_SUMMARY = re.compile(r"(?<![a-z])(mean|avg|average|median|std|sd|var|min|max|ensemble)(?![a-z])")


def check_patterns(source: object) -> None:
    """Check each pattern by which these columns were named."""
    for pattern, names in source.patterns.items() if isinstance(source, ScoreColumns) else ():
        check_pattern(pattern, names)


def check_pattern(pattern: str, names: Sequence[str]) -> None:
    """Refuse a pattern that would pool different things, such as two models or a score and its decile."""
    folded = [fold(name) for name in names]
    odd = [name for name in names if not any(map(str.isdigit, name))]
    if 0 < len(odd) < len(names) - 1:
        raise RealgapError(
            f'"{pattern}" fits numbered columns and also {listing(odd, 5)}, which may be no seed. '
            "Narrow it, as in seed_[0-9]*."
        )
    if len(names) > 1 and not _differ_by_seed(folded):
        raise RealgapError(
            f'"{pattern}" fits {listing(names, 5)}, whose names differ by more than the number of a seed. Name one '
            "column, or set two models side by side with compare. If they are seeds of one recipe, call them seed_1, "
            "seed_2 and so on."
        )


def _differ_by_seed(names: Sequence[str]) -> bool:
    if any(map(_LETTERED_MODEL.search, names)):
        return False
    if len({found.group() for name in names if (found := _HORIZON.search(name))}) > 1:
        return False
    if len({_COUNTER.sub("#", name) for name in names}) == 1:
        return True
    # Whatever follows the word may be a hash or a date. What comes before it names the recipe.
    recipes = {_SEED.split(name)[0] if _SEED.search(name) else None for name in names}
    return len(recipes) == 1 and None not in recipes and len({bool(_SUMMARY.search(name)) for name in names}) == 1
