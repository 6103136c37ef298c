"""An audit's first screen: what is real, what is ruled out, and what cannot be told yet."""

from collections.abc import Iterator, Sequence

from realgap.analysis.disclosure.bounds import Figure, least, most
from realgap.analysis.disclosure.published import AmongDecoys
from realgap.report import words
from realgap.report.html.audit_sections import sections
from realgap.report.html.document import Document, card, gate_remark, unshown_findings, withholding
from realgap.report.words import Row
from realgap.wording import count


def audit_document(audit: AmongDecoys) -> Document:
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
            lambda rows: _open(rows, audit.setting("n_rows")),
        ),
    ]
    remarks = [withholding(audit) + unshown_findings(audit, "gaps", "gap", "real gap")]
    if settings["n_seeds"] == 1:
        remarks.append("One model was audited. The same recipe, trained again, may show other gaps.")
    if gate := result.gate:
        remarks.append(
            gate_remark(audit, "gaps", words.gate_counts(gate))
            + f" It left out {count(len(gate.excluded), 'group')}." * bool(gate.excluded)
        )
    subject = words.subject(result, audit.n_rows)
    headline = words.lead(audit.notes) + words.headline(result, audit["gaps"])
    return Document("Is the gap real?", subject, headline, cards, words.alerts(audit.notes), remarks, sections(audit))


def _real(rows: Sequence[Row]) -> Iterator[str]:
    for row in rows:
        asides = [*filter(None, (words.base_rates(row), row["worse_off"] and f"worse for {row['worse_off']}"))]
        yield f"{words.PLAIN[row['metric']]}: {words.both_values(row)}" + f" ({'; '.join(asides)})" * bool(asides)


def _small(rows: Sequence[Row]) -> Iterator[str]:
    for row in rows:
        yield f"{words.PLAIN[row['metric']]}: {words.both_values(row)}"


def _open(rows: Sequence[Row], n_rows: Figure) -> Iterator[str]:
    if len(rows) == 1:
        yield from _small(rows)
    sizes, seeds = ([most(row[f"{what}_to_rule_out"] or 0) for row in rows] for what in ("rows", "seeds"))
    factors, seeds = sorted(n / least(n_rows) for n in sizes if n > 0), [n for n in seeds if n > 0]
    needs = [" to ".join(dict.fromkeys(map(words.times, (factors[0], factors[-1])))) + " the rows"] if factors else []
    needs += [f"{words.about(max(seeds))} or more seeds"] if seeds else []
    measures = "" if len(rows) == 1 else f"{len(rows)} measures; "
    yield measures + (f"ruling out would take {' and '.join(needs)}" if needs else "see below for what it would take")
