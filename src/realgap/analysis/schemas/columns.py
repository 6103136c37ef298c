"""A column's type and role, and the columns that several results share."""

from dataclasses import dataclass
from enum import Enum, auto


class Role(Enum):
    KEY = auto()
    """Says what a row is about. The keys together tell a table's rows apart."""
    PEOPLE = auto()
    """A count of people."""
    TALLY = auto()
    """A count of something else, such as seeds or groups."""
    FIGURE = auto()
    """A rate, limit or other number that is worked out from the rows."""
    VERDICT = auto()
    WORDS = auto()
    """Names, reasons and flags."""
    PRIVATE = auto()
    """Never published."""

    # A study is coarsened by rule, and its rules tell these figures apart.
    SEED_AUC = auto()
    """One seed's AUC, or a difference or quantile of such, whose spacing would give the counts back."""
    OVERALL_AUC = auto()
    """One seed's AUC on all rows, in a row that is about a group."""
    OVER_SEEDS = auto()
    """A spread, fit or share over seeds, which counts no people."""
    SIZE = auto()
    """A function of a count of people."""


@dataclass(frozen=True)
class Column:
    role: Role
    dtype: type

    def named(self, names: str) -> dict[str, "Column"]:
        """Such a column under each of these names, which spaces separate."""
        return dict.fromkeys(names.split(), self)


Schema = dict[str, Column]

key, words, flags = Column(Role.KEY, str).named, Column(Role.WORDS, str).named, Column(Role.WORDS, bool).named
people, tally = Column(Role.PEOPLE, int).named, Column(Role.TALLY, int).named
figure, whole_figure = Column(Role.FIGURE, float).named, Column(Role.FIGURE, int).named
seed_auc, over_seeds = Column(Role.SEED_AUC, float).named, Column(Role.OVER_SEEDS, float).named
verdict, cut, index = Column(Role.VERDICT, str).named, Column(Role.KEY, float).named, Column(Role.KEY, int).named
mean_people = Column(Role.PEOPLE, float).named


def with_limits(names: str) -> Schema:
    return figure(" ".join(f"{name} {name}_low {name}_high" for name in names.split()))


GROUP, METRIC, N = key("attribute group"), key("metric"), people("n")
ESTIMATE = figure("estimate conf_low conf_high")
GAP = GROUP | words("reference") | METRIC | ESTIMATE
TEST = figure("p_value p_adjusted tolerance") | verdict("verdict") | words("reason")
SCOPE = words("scope") | whole_figure("seeds_for_recipe")
