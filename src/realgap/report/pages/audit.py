"""An audit: what is real, what is within tolerance and what cannot be told yet, and then the evidence."""

from collections.abc import Callable, Iterator
from functools import partial

from realgap.analysis.disclosure.bounds import least, most
from realgap.analysis.tables import LOST_TO_CORRECTION, REAL_BUT_SMALL, SEED_FAILED
from realgap.report import audit_words, method_words, need_words, numbers, words
from realgap.report.document import Block, Cards, Cell, Columns, Detail, Document, Paragraph, Section
from realgap.report.numbers import Row
from realgap.report.pages import audit_evidence, audit_gate, parts, withheld, worst_group
from realgap.report.view import View

_SEEDS_ONLY = "*"
_LESS_AND_MORE = {
    "selection_rate": ("{group} is flagged less often", "{group} is flagged more often"),
    "mean_error": tuple(f"against the truth, forecasts run {way} for {{group}}" for way in ("lower", "higher")),
}


def layout(view: View) -> Document:
    members = "every defined gap in this audit, with mirror images counted once"
    family = words.family(view, members, "A gap is the group minus its reference.")
    return Document(
        "Is the gap real?",
        audit_words.subject(view),
        parts.headline(view, audit_words.headline(view)),
        parts.alerts(view.notes),
        view.result.gate and audit_gate.outcome(view),
        summary=[*withheld.remarks(view, "gaps", "gap", "real gap"), Detail(_first_screen(view))],
        findings=_findings(view),
        evidence=audit_evidence.sections(view),
        method=parts.method(_method(view), view.notes, family),
    )


def _meanings(view: View) -> dict[str, str]:
    on_average = ", on average over seeds" if view.settings["n_seeds"] > 1 else ""
    limited, is_all = audit_words.for_seeds_only(view)
    holds = limited and words.for_these_seeds(view.settings, (row["seeds_for_recipe"] for row in limited))
    scope = f" {'That' if is_all else f'Where marked {_SEEDS_ONLY}, that'} holds {holds}." if limited else ""
    return {
        "gap": 'Real means "not noise". Whether it is unfair depends on what the model is used for.',
        "inconclusive": "Too little evidence either way. "
        "The rows or clusters needed are for a fresh test set with the same mix of groups.",
        "equivalent": f"A gap beyond the tolerance is ruled out{on_average}.{scope}",
    }


def _scope_mark(view: View) -> Callable[[Row], str]:
    """What sets a gap apart that is within tolerance for these seeds only, if others are so for the recipe."""
    _, is_all = audit_words.for_seeds_only(view)

    def mark(row: Row) -> str:
        is_limited = row["verdict"] == "equivalent" and words.only_these_seeds(row, view.settings)
        return f" {_SEEDS_ONLY}" if is_limited and not is_all else ""

    return mark


def _first_screen(view: View) -> Iterator[Block]:
    def unsettled(rows: list[Row]) -> list[str]:
        needs = need_words.to_rule_out(rows, view.settings)
        if len(rows) > 1:
            return [f"{len(rows)} measures; {needs}"]
        return [_in_brief(rows[0]), rows[0]["reason"] or "" if numbers.lacks_limits(rows[0]) else needs]

    if view.settings["n_seeds"] == 1:
        yield Paragraph("One model was audited. The same recipe, trained again, may show other gaps.", "remark")
    card, meanings, mark = partial(parts.card, view, "gaps"), _meanings(view), _scope_mark(view)
    settled = [
        card(verdict, meanings[verdict], lambda rows: (_in_brief(row) + mark(row) for row in rows))
        for verdict in ("gap", "equivalent")
    ]
    yield Cards([*settled, card("inconclusive", "This is not the same as no gap.", unsettled)])


def _in_brief(row: Row) -> str:
    values = f"{row['definition'].plain}: {numbers.both_values(row)}"
    asides = "; ".join(filter(None, (audit_words.base_rates(row), _worse_off(row))))
    return f"{values} ({asides})" if asides and row["verdict"] == "gap" else values


def _worse_off(row: Row) -> str:
    """A side is named only where the model's errors fall harder on it. Other gaps are said as they are."""
    if row["worse_off"]:
        return f"worse off: {row['worse_off']}"
    ways = _LESS_AND_MORE.get(row["definition"].base)
    if not ways or not (most(row["conf_high"]) < 0 or least(row["conf_low"]) > 0):
        return ""
    return ways[least(row["conf_low"]) > 0].format_map(row)


def _findings(view: View) -> Iterator[Block]:
    yield from audit_gate.unmet(view)
    mark, (limited, is_all) = _scope_mark(view), audit_words.for_seeds_only(view)
    caption = words.sentences(
        "Each mark is a group minus its reference, and its line spans the gaps that fit the data "
        f"({words.level(view.settings)}). A gap is real if it stays clear of zero even after allowing for how many "
        "were tested. It is within tolerance if the whole line is inside the grey band.",
        "The small ticks are single seeds." if view.settings["n_seeds"] > 1 else "",
        f"{'All' if is_all else 'Some'} that are within tolerance are so for these seeds only." if limited else "",
    )
    yield Section("The gaps", [view.figure(caption, "forest")])
    columns: Columns = {
        "measure": parts.measure,
        "group vs reference": lambda row: row["reason"] or "" if row["estimate"] is None else numbers.both_values(row),
        f"gap ({words.level(view.settings)} interval)": lambda row: _gap(row, mark(row)),
        "adjusted p": partial(parts.p_value, view, "p_adjusted"),
    }
    yield from parts.by_verdict(view, "gaps", _meanings(view), columns, partial(_remarks, view))
    yield audit_evidence.impact(view) if view.has_only_flags else worst_group.section(view)


def _gap(row: Row, mark: str) -> Cell:
    """A real gap's ratio is among its remarks."""
    return Cell(numbers.gap(row) + mark, "" if row["verdict"] in ("gap", "undefined") else _ratio(row))


def _ratio(row: Row) -> str:
    """A number that can be negative has none."""
    return "" if row["ratio"] is None and not row["definition"].scale.is_proportion else numbers.ratio(row)


def _remarks(view: View, row: Row) -> Iterator[Paragraph]:
    if row["estimate"] is not None:
        yield Paragraph(audit_words.base_rates(row))
        yield from (Paragraph(text, "remark") for text in (*_reasons(view, row), audit_words.seed_story(row)))


def _reasons(view: View, row: Row) -> Iterator[str]:
    """Why a gap has its verdict, or what it would take to settle it."""
    verdict, reason = row["verdict"], row["reason"] or ""
    if verdict == "gap":
        yield "; ".join(filter(None, (_ratio(row), reason, _worse_off(row))))
    elif verdict == "equivalent":
        inside = f"inside the tolerance of {numbers.difference(row, 'tolerance', signed=False)}"
        yield "; ".join(filter(None, (inside, REAL_BUT_SMALL if reason.startswith(REAL_BUT_SMALL) else "")))
    elif numbers.lacks_limits(row):
        yield reason
    elif verdict == "inconclusive":
        if reason == LOST_TO_CORRECTION:
            alone, tests = parts.p_value(view, "p_value", row), words.tests(view.settings["n_tests"])
            yield f"excludes 0 ({alone} alone), but does not survive the correction for {tests}"
        if row["tolerance"] is not None and not most(row["tolerance"]):
            yield reason
        yield reason if reason == SEED_FAILED else need_words.needs(row, view.settings)


def _method(view: View) -> Iterator[str]:
    yield view.settings["training"] or ""
    yield method_words.of_audit(view, parts.software(), audit_words.subject(view))
