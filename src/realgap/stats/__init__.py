"""The statistics, on NumPy arrays alone. docs/method.md gives the same in words.

One path leads from scores to verdicts:

| Module      | Step                                                                                           |
|-------------|------------------------------------------------------------------------------------------------|
| `sums`      | Sufficient statistics for each domain: a group, the rest, or the whole test set                |
| `moments`   | What a metric's influences add up to there, with its `case_weights` and any `quota`            |
| `estimate`  | Its value and variance, with the `dispersion` that a small domain borrows                      |
| `contrasts` | A level, a gap or a ratio, with the limits of `intervals` widened by `few_clusters` and `seeds` |
| `paired`    | The same for the change from one model to another                                              |
| `inference` | Verdicts for a family, corrected by `multiplicity`, and scoped by the seeds' `failures`        |
| `power`     | The rows, clusters and seeds that would settle an open verdict                                 |

The terms of some metrics come from `ranking`, `calibration`, `class_averages` and `half_samples`. `tails` has the
limits of a skewed mean, and `censoring` the weights of an outcome that is not known for every row.

On it stand `extremes` and `worst_change` for the worst group, `same_score` for the criterion of calibration (with
`strata` and `design_effects`), and `narrowing` and `own_line` for whether a remedy will help. `populations` has the
rows that a plan assumes.
"""
