"""A study: what the seed does to each group, and whether a fair one can be picked."""

from collections.abc import Iterator, Sequence

from realgap.analysis.schemas.study import is_auc
from realgap.notes import Note
from realgap.report import study_words, words
from realgap.report.document import Block, Bullets, Cards, Detail, Document, Paragraph, Section
from realgap.report.pages import parts, study_tables, withheld
from realgap.report.study_metric import Studied
from realgap.report.view import View

_BOTH_TESTS = (
    "Zhang's test compares a group with the one farthest from it, seed by seed, and is too bold in small groups. "
    "The audit judges the recipe, against the largest group."
)


def layout(view: View) -> Document:
    notes = view.notes if view.published else _one_of_each_code(view.notes)  # no JSON goes with a page
    same = "The same recipe and data, trained again with only the seed changed."
    card = Section("What the seed does", [Bullets([*study_words.findings(view)])], same)
    return Document(
        "Is it the seed?",
        study_words.subject(view),
        parts.headline(view, study_words.headline(view)),
        parts.alerts(notes),
        Paragraph(study_words.carry_over(view), "strong"),
        summary=[withheld.groups(view), Cards([card])],
        findings=[_spread(view)],
        evidence=[*_groups(view), *_picking(view), *_gaps_in_rates(view)],
        method=parts.method([_method(view), *view.settings["training"]], notes),
    )


def _one_of_each_code(notes: Sequence[Note]) -> list[Note]:
    """Each of many tasks may give the same kind of note."""
    messages: dict[str, list[str]] = {}
    for note in notes:
        messages.setdefault(note.code, []).append(note.message)
    return [
        Note(code, " ".join(same) if len(same) <= 2 else f"{same[0]} The JSON has {len(same) - 1} more such notes.")
        for code, same in messages.items()
    ]


def _spread(view: View) -> Section:
    studied = Studied.of(view)
    caption = (
        f"{studied.meaning} Near-best seeds are those within {studied.margin(view.settings['epsilon'])} of the best "
        "on the validation rows, any of which might have been chosen. (Figures 2 and 5 of the paper.)"
    )
    tasks = [] if view.has_one_task else study_tables.tasks(view)
    return Section("How far seeds differ", [view.figure(caption, "spread", "near_best_spread"), *tasks])


def _groups(view: View) -> Iterator[Block]:
    metric = Studied.of(view).metric
    side = f"{'Right' if metric.better > 0 else 'Left'} of the line, it serves the group better than it serves everyone"
    if metric.ideal is not None:
        side = f"Right of the line, the group's {metric.title} is higher than everyone's"
    each = f"Each dot is one seed. {side}. (Figure 3.)"
    groups = study_tables.groups(view) if view.has_one_task else []
    yield Section("Each group, seed by seed", [view.figure(each, "differences"), *groups])
    best = "The same for near-best seeds only. (Figure 1.)"
    yield Section("Among the best seeds", [view.figure(best, "near_best_differences")])
    slope, seeds = "rising" if metric.better < 0 else "falling", "better seeds"
    if metric.ideal is not None:
        seeds = f"seeds with a higher {metric.title}"
    falling = (
        f"A {slope} line means that {seeds} leave the group nearer to the overall {metric.title}; r is the "
        "correlation. (Figure 4.)"
    )
    yield Section("Are better models fairer?", [view.figure(falling, "overall_against_groups")])
    size = (
        "In the first panel, size explains the spread if the filled dots follow the line and the hollow ones are "
        "level. The others draw fresh rows of one size for every seed, as the paper does. Their scatter is mostly the "
        "luck of those rows, and is less for the smallest group, which has none to spare. (Figures 6 and A.1.)"
    )
    plots = "size_against_variance", "equal_size", "equal_size_against_overall"
    yield Section("Is it only size?", [view.figure(size, *plots)])


def _picking(view: View) -> list[Block]:
    caption = (
        "The lines can rise or fall by luck, since all seeds share the same rows. The verdict at the top allows for "
        "that, and the plots do not."
    )
    lead = (
        "Seeds are picked on one set of rows and tested on another. The table ends with mean |differences|: "
        f"the pick's on validation and on test, and the average seed's. Intervals are {words.level(view.settings)}."
    )
    blocks = view.figure(caption, "validation_against_test"), study_tables.picks(view), study_tables.scopes(view)
    shares = (
        f"Shares of the variance of the overall {Studied.of(view).title} and of each difference, over a crossed grid."
    )
    sections: list[Block] = [
        Section("Picking a seed", blocks, lead),
        Section("Which seed matters?", [study_tables.grid(view)], shares),
    ]
    return sections if view.has_one_task else [Detail(sections)]


def _gaps_in_rates(view: View) -> Iterator[Block]:
    if view.has_one_task:
        lead = f"The mean gap, the share of seeds in which it is significant, and the audit's verdict. {_BOTH_TESTS}"
        yield Section("Gaps in rates", [study_tables.gap_tests(view)], lead)
    lead = (
        "The number of tasks with a significant gap, as mean ± SD over seeds, and the share of those that favour the "
        f"group: first uncorrected, then corrected for the number of tasks. {_BOTH_TESTS} (Table B.1.)"
    )
    counts = Section("Significant gaps in rates", [study_tables.gap_counts(view)], lead)
    yield Detail([counts]) if view.has_one_task else counts


def _method(view: View) -> str:
    settings = view.settings
    rates = (
        f"Gaps in rates were tested with {settings['resamples']:,} bootstrap resamples and corrected over tasks by "
        "Benjamini and Hochberg's method. "
    )
    size = "rows" if is_auc(view.result.metric) else "cases"
    return (
        'The study follows "On the Impact of Random Seeds on the Fairness of Clinical Classifiers". For every seed '
        f"we computed the {Studied.of(view).title} overall and in each group, on fixed validation and test rows, where "
        f"it was defined. The equal-size experiment used {settings['draws']} draws a seed. "
        f"{rates if len(view.result.gap_tests) else ''}"
        f"Groups under {settings['min_group_size']:,} {size} took no part in comparisons between groups."
    )
