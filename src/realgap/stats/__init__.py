"""The statistics, on NumPy arrays alone. docs/method.md gives the same in words.

One path leads from scores to verdicts:

| Module        | Step                                                                                    |
|---------------|-----------------------------------------------------------------------------------------|
| `sums`        | Sufficient statistics for each domain: a group, the rest, or the whole test set         |
| `estimate`    | A metric's value in each domain, with its variance over rows and over seeds             |
| `contrasts`   | An estimate, a gap or a ratio, with the limits of `intervals` widened by `seeds`        |
| `paired`      | The same for the change from one model to another                                       |
| `inference`   | Intervals, p-values corrected by `multiplicity`, and verdicts for a family of contrasts |
| `power`       | The rows and seeds that would settle an open verdict                                    |
"""
