"""What several pieces of good news hold for together: one model, these seeds, or the recipe."""

from collections.abc import Iterable

Scope = tuple[str | None, int | None]
"""A row's `scope` and `seeds_for_recipe`."""
COLUMNS = ("scope", "seeds_for_recipe")
NO_CLAIM: Scope = None, None


def weakest(scopes: Iterable[Scope]) -> Scope:
    """All hold for the recipe only if each does, and that takes as many seeds as the neediest."""
    scopes = list(scopes)
    needs = [seeds for scope, seeds in scopes if scope == "seeds"]
    if not needs:
        return scopes[0] if scopes else NO_CLAIM
    return "seeds", None if None in needs else max(filter(None, needs))
