"""A study's page."""

from collections.abc import Iterator
from functools import partial
from itertools import chain
from operator import itemgetter

from realgap.analysis.disclosure.study import PublishedStudy
from realgap.analysis.study.task import ALL
from realgap.report import study_words, words
from realgap.report.html.document import Card, Columns, Document, Section, Table, tabulate, withholding
from realgap.report.plots import seeds
from realgap.report.study_words import number
from realgap.report.words import Row

_TASK = itemgetter("task")


def study_document(study: PublishedStudy) -> Document:
    result = study.result
    findings = [("", [finding]) for finding in study_words.findings(result, study.count)]
    cards = [
        Card("", "What the seed does", "The same recipe and data, trained again with only the seed changed.", findings),
        Card(
            "",
            "Can a fair seed be picked?",
            "Seeds are picked on one set of rows and tested on another.",
            [("", [study_words.carry_over(result)])],
        ),
    ]
    subject = study_words.subject(result, study.count)
    headline, remarks = study_words.headline(result), [withholding(study)]
    return Document("Is it the seed?", subject, headline, cards, words.alerts(study.notes), remarks, _sections(study))


def _sections(study: PublishedStudy) -> Iterator[Section]:
    settings = study.result.settings
    yield Section(
        "How far seeds differ",
        [
            "The AUC says how well a model ranks cases: 0.5 is chance and 1 is perfect. Near-best seeds are those "
            f"within {settings['epsilon']:g} of the best on the validation rows, any of which might have been chosen. "
            "(Figures 2 and 5 of the paper.)"
        ],
        chain(seeds.spread(study), seeds.near_best_spread(study)),
    )
    yield Section(
        "Each group, seed by seed",
        ["Each dot is one seed. Right of the line, it serves the group better than it serves everyone. (Figure 3.)"],
        seeds.differences(study),
    )
    yield Section(
        "Among the best seeds", ["The same for near-best seeds only. (Figure 1.)"], seeds.near_best_differences(study)
    )
    yield Section(
        "Are better models fairer?",
        [
            "A falling line means that better seeds leave the group nearer to the overall AUC; r is the "
            "correlation. (Figure 4.)"
        ],
        seeds.overall_against_groups(study),
    )
    yield Section(
        "Is it only size?",
        [
            "In the first panel, size explains the spread if the filled dots follow the line and the hollow ones "
            "are level. The others draw fresh rows of one size for every seed, as the paper does. Their scatter is "
            "mostly the luck of those rows, and is less for the smallest group, which has none to spare. "
            "(Figures 6 and A.1.)"
        ],
        chain(seeds.size_against_variance(study), seeds.equal_size(study), seeds.equal_size_against_overall(study)),
    )
    yield Section(
        "Picking a seed",
        [
            study_words.carry_over(study.result),
            "The lines can rise or fall by luck, since all seeds share the same rows. The sentence above allows "
            "for that, and the plots do not. Intervals are 95%.",
        ],
        seeds.validation_against_test(study),
        _picks(study),
    )
    yield Section("Which seed matters?", ["Shares of the variance over a crossed grid."], table=_grid(study))
    yield Section(
        "Significant gaps in rates",
        [
            "The number of tasks with a significant gap, as mean ± SD over seeds, and the share of those that favour "
            "the group: first uncorrected, then corrected for the number of tasks. "
            f"{study_words.GAP_COUNTS} (Table B.1.)"
        ],
        table=_gap_counts(study),
    )
    method = (
        'The study follows "On the Impact of Random Seeds on the Fairness of Clinical Classifiers". For every seed '
        "we computed the AUC overall and in each group, on fixed validation and test rows, where it was defined. "
        f"The equal-size experiment used {settings['draws']} draws a seed. Gaps in rates were tested with "
        f"{settings['resamples']:,} bootstrap resamples and corrected over tasks by Benjamini and Hochberg's method. "
        f"Groups under {settings['min_group_size']:,} rows took no part in comparisons between groups."
    )
    notes = [note.message for note in study.notes if note.code not in words.URGENT]
    yield Section("Method", [method, *study.result.settings["training"]], points=notes, needs_content=False)


def _picks(study: PublishedStudy) -> Table | None:
    def interval(name: str, row: Row) -> str:
        return f"{number(row[name])} ({number(row[f'{name}_low'])} to {number(row[f'{name}_high'])})"

    columns: Columns = {
        "Picked for": lambda row: study_words.CRITERIA[row["criterion"]],
        "Seed": itemgetter("seed"),
        "Test AUC": partial(interval, "auc"),
        "Mean distance on validation": lambda row: number(row["validation_mean_difference"]),
        "On test": partial(interval, "mean_difference"),
        "The average seed's": lambda row: number(row["average_seed_mean_difference"]),
    }
    return tabulate(study["picks"].filter(scope=ALL).drop_nulls("seed"), _TASK, columns)


def _grid(study: PublishedStudy) -> Table | None:
    columns: Columns = {
        "Of": lambda row: "the overall AUC" if row["group"] is None else f"{row['attribute']}: {row['group']}"
    }
    for name, part in (("Shuffle seed", "shuffle"), ("Initialisation seed", "init"), ("Both together", "interaction")):
        columns[name] = partial(lambda key, row: number(row[key], ".0%"), f"{part}_share")
    return tabulate(study["variance"], _TASK, columns)


def _gap_counts(study: PublishedStudy) -> Table | None:
    def ours(row: Row) -> str:
        found = [
            f"{row[f'audit_{v}']} {words.VERDICTS[v]}"
            for v in ("gap", "equivalent", "inconclusive")
            if row[f"audit_{v}"]
        ]
        return ", ".join(found) or "-"

    columns: Columns = {
        "Rate": lambda row: study_words.RATES[row["metric"]].capitalize(),
        "Significant": lambda row: study_words.tasks_found(row, "significant"),
        "Corrected": lambda row: study_words.tasks_found(row, "corrected"),
        "The audit's verdicts": ours,
    }
    return tabulate(study["gap_counts"], lambda row: f"{row['attribute']}: {row['group']}", columns)
