"""The groups of all attributes, one after another, and where each and its reference stand among the domains."""

from collections.abc import Sequence

import numpy as np

from realgap.analysis.references import REST
from realgap.data.predictions import Attribute
from realgap.stats.sample import WHOLE_UNCLUSTERED, AgainstRest, Partition
from realgap.stats.sums.domains import Division


class Grouping:
    """The lists and arrays have an entry for each group. `references` has one for each attribute."""

    def __init__(self, attributes: Sequence[Attribute], references: Sequence[int]) -> None:
        self.attributes, self.references = attributes, references
        self.attribute = [each.name for each in attributes for _ in each.groups]
        self.group = [group for each in attributes for group in each.groups]
        self.reference = [
            "rest" if reference == REST else each.groups[reference]
            for each, reference in zip(attributes, references, strict=True)
            for _ in each.groups
        ]
        self.known = np.array([known for each in attributes for known in each.known], bool)
        ends = np.cumsum([len(each.groups) for each in attributes], dtype=int)
        self.by_attribute = np.split(np.arange(len(self.group)), ends)[:-1]
        """Each attribute's groups."""

        self.divisions: list[Division] = []
        self.domain, self.reference_domain, self.pair = np.empty((3, len(self.group)), int)
        """`pair` numbers the comparisons. Women against men and men against women are one."""
        start = WHOLE_UNCLUSTERED + 1
        for number in np.argsort(np.equal(references, REST), kind="stable"):
            start += self._add(int(number), start)
        self.compared = self.domain != self.reference_domain
        """False for a group that is itself the reference."""

    def name(self, group: int) -> str:
        return f"{self.attribute[group]}: {self.group[group]}"

    def _add(self, number: int, start: int) -> int:
        """Give an attribute its domains, from `start` on, and say how many it takes."""
        attribute, reference, groups = self.attributes[number], self.references[number], self.by_attribute[number]
        codes, known = np.arange(len(groups)), self.known[groups]
        if reference != REST:
            self.divisions.append(Partition(attribute.codes, len(groups), reference))
            self.domain[groups], self.reference_domain[groups] = start + codes, start + reference
            self.pair[groups] = groups
            return len(groups)
        self.divisions.append(AgainstRest(attribute.codes, known))
        self.domain[groups], self.reference_domain[groups] = start + 2 * codes, start + 2 * codes + 1
        self.pair[groups] = np.where(known & (known.sum() == 2), groups[known.argmax()], groups)
        return 2 * len(groups)
