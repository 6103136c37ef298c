"""Comparisons and remedies in plain words."""

from collections.abc import Callable, Iterator, Sequence
from math import isnan, nan

from realgap.analysis.compare.changes import RESCALED, UNSTEADY
from realgap.analysis.disclosure.bounds import WITHHELD, most
from realgap.analysis.tables import LOST_TO_CORRECTION, REAL_BUT_SMALL, SEED_FAILED
from realgap.metrics import METRICS, Metric
from realgap.report import numbers, words
from realgap.report.numbers import Row
from realgap.report.view import View
from realgap.wording import count

REMEDIES = {
    "ensemble": "Average the seeds",
    "recalibration": "Recalibrate each group",
    "equal-tpr": "Equal true positive rates",
    "equal-fpr": "Equal false positive rates",
    "equal-selection-rate": "Equal selection rates",
}
_LESS_AND_MORE = {
    "selection_rate": ("flagged less often", "flagged more often"),
    **{
        name: (f"fewer {METRICS[name].plain}", f"more {METRICS[name].plain}")
        for name in ("tpr", "fpr", "fnr", "specificity")
    },
}
REAL = ("better", "worse", "higher", "lower")
"""The verdicts on a real change in a group's own value."""
_GOOD_NEWS = ("narrowed", "unchanged", "better")
_NOBODY_NAMED = "Who gains and who loses depends on whether a flag is a benefit or a harm: say which with --flag-is."


def models(view: View) -> dict[str, Row]:
    """The settings of the baseline, and of the candidate if there is just one."""
    return {role: view.settings[role] for role in ("baseline", "candidate") if role in view.settings}


def subject(view: View) -> str:
    sides = [f"{role} {count(own['n_seeds'], 'seed')}{_cut(own)}" for role, own in models(view).items()]
    return words.subject(view.settings, words.rows(view.n_rows), *sides)


def _cut(model: Row) -> str:
    if cuts := words.thresholds(model):
        return f" {words.at_scores(cuts)}"
    return "" if model["flag_rate"] is None else f" at the top {100 * model['flag_rate']:g}%"


def headline(view: View) -> Iterator[str]:
    changes = view["changes"]
    if not (verdicts := changes["verdict"].to_list()):
        yield "No gap can be shown." if len(view.result.changes) else "There are no two groups to compare."
        return
    whom = "recipes" if all(model["n_seeds"] > 1 for model in models(view).values()) else "models"
    if whom == "recipes" and any(row["scope"] != "recipe" for row in _good_news(view, "changes")):
        whom = "sets of seeds"
    found = "none is shown to have narrowed or widened"
    if moved := {each: verdicts.count(each) for each in ("narrowed", "widened") if each in verdicts}:
        found = " and ".join(f"{moved[v]:,} {v}" if v in moved else f"none {v}" for v in ("narrowed", "widened"))
    yield f"Of {count(len(verdicts), 'gap')} between these {whom}, {found}."
    if rest := words.tally({v: verdicts.count(v) for v in ("unchanged", "inconclusive", "undefined", WITHHELD)}):
        yield f"The rest: {rest}."
    worse = [row["definition"] for row in view.rows("overall", verdict="worse")]
    if view.settings["outcome"] != "binary":
        yield f"Overall, the candidate is worse ({', '.join(each.title for each in worse)})." if worse else ""
    elif of_risks := [each.title for each in worse if each.needs_risks and not each.needs_flags]:
        yield f"The risks became less accurate overall ({', '.join(of_risks)})."
    if degraded := changes["degraded"].count():
        yield f"{count(degraded, 'gap')} narrowed because the model got worse for one side."
    yield _flips(int(changes["flipped"].sum()))


def scope(view: View) -> str:
    """What the good news holds for, said once for all of it."""
    good, n_recipes = _good_news(view), sum(model["n_seeds"] > 1 for model in models(view).values())
    if not (good and n_recipes):
        return ""
    recipes, all_of_it = "the recipes" if n_recipes > 1 else "the recipe", "What is narrowed, unchanged or better"
    if not (limited := [row for row in good if row["scope"] != "recipe"]):
        return f"{all_of_it} holds for {recipes} on average, allowing for trainings that fail now and then."
    mixed = len(limited) < len(good)
    needed = [nan if row["seeds_for_recipe"] is None else most(row["seeds_for_recipe"]) for row in limited]
    enough = "more" if isnan(sum(needed)) else numbers.span(min(needed), max(needed), ",.0f")
    return words.sentences(
        f"{'A verdict marked *' if mixed else all_of_it} holds for these seeds only: a training that fails now and "
        f"then could undo it. To speak for {recipes} would take {enough} seeds, none failing.",
        f"Any other holds for {recipes} on average." if mixed else "",
    )


def marker(view: View) -> Callable[[Row], str]:
    """Gives a row's mark for holding only for these seeds. There are none if `scope` says the same of all rows."""
    mixed = any(row["scope"] == "recipe" for row in _good_news(view))
    return lambda row: " *" if mixed and row["verdict"] in _GOOD_NEWS and row["scope"] != "recipe" else ""


def _good_news(view: View, *tables: str) -> Sequence[Row]:
    tables = tables or ("changes", "by_group", "overall")
    return [row for table in tables for verdict in _GOOD_NEWS for row in view.rows(table, verdict=verdict)]


def about_effects(view: View) -> str:
    return "" if view.settings["flag_is"] or view.settings["outcome"] != "binary" else _NOBODY_NAMED


def what_is_so(metric: Metric, rose: bool) -> str:
    """A change in a metric, in words that take no side."""
    return _LESS_AND_MORE.get(metric.name, [f"{way} {metric.title}" for way in ("lower", "higher")])[rose]


def _flips(number: int) -> str:
    return f"{count(number, 'gap')} changed sides." if number else ""


def gap_moved(row: Row) -> str:
    if row["estimate"] is None:
        return row["reason"] or "-"
    return f"was {numbers.difference(row, 'baseline_gap', unit=False)}, now {numbers.difference(row, 'candidate_gap')}"


def value_moved(row: Row) -> str:
    return f"was {numbers.value(row, 'baseline')}, now {numbers.value(row, 'candidate')}"


def asides(row: Row) -> Iterator[str]:
    """What a reader must know beside a gap's verdict."""
    if side := row["degraded"]:
        cause = f"{side}, the better off, loses" if row["levelled_down"] else f"the model got worse for {side}"
        yield f"narrowed because {cause} ({what_is_so(row['definition'], row['definition'].better < 0)})"
    if numbers.lacks_limits(row) and row["reason"]:
        yield row["reason"]
    if row["flipped"]:
        yield "the gap has changed sides, which does not close it"
    yield from (
        each
        for each in (REAL_BUT_SMALL, LOST_TO_CORRECTION, SEED_FAILED, UNSTEADY, RESCALED)
        if each in (row["reason"] or "")
    )


def gap_story(mark: Callable[[Row], str], row: Row) -> str:
    return "; ".join((f"{row['definition'].plain}: {gap_moved(row)}{mark(row)}", *asides(row)))


def _value_story(mark: Callable[[Row], str], row: Row) -> str:
    rose = row["verdict"] in ("higher", "better" if row["definition"].better > 0 else "worse")
    return f"{what_is_so(row['definition'], rose)}: {value_moved(row)}{mark(row)}"


def about_worst(view: View) -> str:
    return (
        f"The worst value among {'the groups shown' if view.published and view.published.withheld else 'known groups'}"
    )


def worst_rows(view: View, **where: str) -> Sequence[Row]:
    """Those of the metrics that base rates do not drive, if there are any."""
    rows = view.rows("worst_group", **where)
    return [row for row in rows if not row["definition"].follows_base_rate] or rows


def worst_value(role: str, row: Row) -> str:
    return f"{numbers.value(row, role)} ({row[f'{role}_group'] or WITHHELD})"


def worst_change(row: Row) -> str:
    """Where a group has no value, the worst is unknown."""
    return "unknown: a group has none" if row["reason"] else numbers.gap(row)


def worst_story(row: Row) -> str:
    moved = f"was {worst_value('baseline', row)}, now {worst_value('candidate', row)}"
    return f"{row['definition'].plain}: {moved}; change {worst_change(row)}"


def gate_outcome(gate: Row) -> Iterator[str]:
    """From a gate's fields."""
    yield words.gate_counts(gate)
    yield _flips(gate["flipped"])
    if gate["passed"] and (unsettled := gate["inconclusive"] + gate["undefined"]):
        yield f"{unsettled:,} of them may yet have widened."
    if gate["passed"] and gate["scope"] == "seeds":
        needed = (
            f"the recipe would take {gate['seeds_for_recipe']:,}" if gate["seeds_for_recipe"] else "some of them failed"
        )
        yield f"What is narrowed or unchanged holds for these seeds only: {needed}."
    elif gate["passed"] and gate["scope"] == "recipe":
        yield "What is narrowed or unchanged holds for the recipe, on average over seeds."


def remedies_headline(view: View) -> str:
    tried, left_out = (len(view.settings[each]) for each in ("remedies", "not_offered"))
    if not tried:
        return "No remedy is offered: the validation rows do not show that any is likely to narrow a gap."
    narrowing, widening = (view["changes"].filter(verdict=v)["remedy"].n_unique() for v in ("narrowed", "widened"))
    found = f"{narrowing} narrowed a gap" if narrowing else "none is shown to narrow a gap"
    harm = f", and {widening} widened one" if widening else ""
    more = f" {left_out} more {'is' if left_out == 1 else 'are'} not offered." if left_out else ""
    return f"Of {tried} {'remedy' if tried == 1 else 'remedies'} tried, {found}{harm}.{more}"


def prospects(view: View, remedy: str) -> Iterator[str]:
    """For each group, whether a remedy is likely to narrow its gap. Those that read alike share a line."""
    alike: dict[str, list[str]] = {}
    for row in view.rows("chances", remedy=remedy):
        alike.setdefault(_prospect(row, offered=remedy in view.settings["remedies"]), []).append(row["group"])
    return (f"{', '.join(groups)}: {said}" for said, groups in alike.items())


def _prospect(row: Row, *, offered: bool) -> str:
    said = []
    what = "threshold" if row["reference"] else "calibration"
    if offered and not row["fitted"]:
        said.append(f"keeps the common {what}")
    elif offered and row["chance"] is None:
        said.append(f"given its own {what}")
    if row["chance"] is not None:
        chance = f"about {row['chance']:.0%}" if most(row["chance"]) else "under 5%"
        said.append(f"{chance} likely to truly narrow its gap to {row['reference']}")
    if row["reason"]:
        said.append(row["reason"])
    if row["cases_needed"] is not None:
        said.append(f"it would take about {row['cases_needed']:,.0f} cases, with all validation rows scaled up alike")
    return "; ".join(said)


def consequences(view: View, remedy: str) -> dict[str, list[str]]:
    """What a remedy is shown to do, under headings."""

    mark = marker(view)

    def listed(table: str, say: Callable[..., str], *verdicts: str, **where: str | None) -> list[str]:
        rows = (row for row in view.rows(table, remedy=remedy) if row["verdict"] in verdicts)
        return [
            f"{row['group']} ({row['attribute']}), {say(mark, row)}" for row in rows if where.items() <= row.items()
        ]

    (accuracy,) = view.rows("overall", remedy=remedy, metric="accuracy")
    others = "Other changes" if view.settings["flag_is"] else "What changes for whom"
    return {
        "Overall accuracy": [
            f"{value_moved(accuracy)}: {numbers.gap(accuracy)}, {words.VERDICTS[accuracy['verdict']]}{mark(accuracy)}"
        ],
        "Whose gap it is likely to narrow, by the validation rows": [*prospects(view, remedy)],
        "Gaps narrowed": listed("changes", gap_story, "narrowed") or ["none is shown"],
        "Gaps widened": listed("changes", gap_story, "widened"),
        "Who gains": listed("by_group", _value_story, *REAL, effect="gains"),
        "Who loses": listed("by_group", _value_story, *REAL, effect="loses"),
        others: listed("by_group", _value_story, *REAL, effect=None),
    }
