"""An audit's first screen: what is real, what is ruled out, and what cannot be told yet."""

from collections.abc import Iterator, Sequence

import polars as pl

from realgap.analysis.result import Published
from realgap.report import words
from realgap.report.html.audit_sections import sections
from realgap.report.html.document import Document, alerts, card, withholding
from realgap.report.words import Row
from realgap.wording import count


def audit_document(audit: Published) -> Document:
    result, settings = audit.result, audit.result.settings
    on_average = ", on average over seeds" * (settings["n_seeds"] > 1)
    cards = [
        card(audit, "gaps", "gap", "Real", words.NOT_UNFAIR, _real),
        card(
            audit,
            "gaps",
            "equivalent",
            "Ruled out",
            f"Any gap is too small to matter by the tolerance{on_average}.",
            _small,
        ),
        card(
            audit,
            "gaps",
            "inconclusive",
            "Cannot be told yet",
            "This is not the same as no gap.",
            lambda rows: _open(rows, settings),
        ),
    ]
    remarks = [withholding(audit) + _withheld_gaps(audit)]
    if settings["n_seeds"] == 1:
        remarks.append("One model was audited. The same recipe, trained again, may show other gaps.")
    if gate := result.gate:
        remarks.append(
            words.gate_counts(gate) + f" It left out {count(len(gate.excluded), 'group')}." * bool(gate.excluded)
        )
    subject = words.subject(result, audit.rules.count(settings["n_rows"]))
    headline = words.headline(result, audit["gaps"])
    return Document("Is the gap real?", subject, headline, cards, alerts(audit), remarks, sections(audit))


def _real(rows: Sequence[Row]) -> Iterator[str]:
    for row in rows:
        asides = [*filter(None, (words.base_rates(row), row["worse_off"] and f"worse for {row['worse_off']}"))]
        yield f"{words.PLAIN[row['metric']]}: {words.both_values(row)}" + f" ({'; '.join(asides)})" * bool(asides)


def _small(rows: Sequence[Row]) -> Iterator[str]:
    for row in rows:
        yield f"{words.PLAIN[row['metric']]}: {words.both_values(row)}"


def _open(rows: Sequence[Row], settings: Row) -> Iterator[str]:
    if len(rows) == 1:
        yield from _small(rows)
    factors = sorted(row["rows_to_rule_out"] / settings["n_rows"] for row in rows if row["rows_to_rule_out"])
    seeds = [row["seeds_to_rule_out"] for row in rows if row["seeds_to_rule_out"]]
    needs = [" to ".join(dict.fromkeys(map(words.times, (factors[0], factors[-1])))) + " the rows"] if factors else []
    needs += [f"{words.about(max(seeds))} or more seeds"] if seeds else []
    measures = "" if len(rows) == 1 else f"{len(rows)} measures; "
    yield measures + (f"ruling out would take {' and '.join(needs)}" if needs else "see below for what it would take")


def _withheld_gaps(audit: Published) -> str:
    """Whether the figures above leave out a finding. It is the one thing said of withheld groups."""
    hidden = (
        audit.result.gaps["verdict"].eq("gap").sum() - audit["gaps"].select(pl.col("verdict").eq("gap").sum()).item()
    )
    return f" {count(hidden, 'real gap')} there {'is' if hidden == 1 else 'are'} not counted above." * bool(hidden)
