"""What of a result may leave the analyst's desk, in a page, a figure or an export.

Small groups and small counts are withheld, and must not follow from the rest. So the result is worked out again on
decoys: test sets that differ from the real one in every withheld count, and in as little else as can be. A figure
keeps only the digits that the decoys share with it. They then fit all that is shown as well as the real rows do.

| Module         | Job                                                                     |
|----------------|-------------------------------------------------------------------------|
| `small_groups` | Which groups are too small to show                                      |
| `single_rows`  | Where a user's own function may give one row's value                    |
| `kinds`        | What a result's figures count, for each kind of outcome                 |
| `counts`       | The table of counts that a reader might rebuild, and which are withheld |
| `moves`        | The rows to add and remove so that the withheld counts change           |
| `annealing`    | The search for those                                                    |
| `decoys`       | Decoys that give the same verdicts                                      |
| `bounds`       | Figures known only to lie between two values, and their true digits     |
| `published`    | A result's tables under these rules                                     |
| `audit`        | An audit's decoys, and the points of its curves that may be shown       |
| `study`        | A study, which is coarsened by rule                                     |
"""

MIN_GROUP_SIZE = 11
SMALL_COUNT = 11
"""A count of people from 1 up to this is withheld."""
MOST_CLASSES = 30
"""Decoys keep track of so many classes, the largest. The own metrics of any others are withheld."""
WITHHOLD_NOTHING = 1
"""The least size of a group at which small counts are shown too, for data that is public."""
