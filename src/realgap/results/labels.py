"""The audit of several labels: each is measured on its own rows, and all their gaps are one family of tests."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any, cast

import polars as pl

from realgap.analysis.audit import labels as shared
from realgap.analysis.audit.gaps import gap_hypotheses, gap_table
from realgap.analysis.audit.source import Source
from realgap.analysis.disclosure.decoys import Edit
from realgap.analysis.disclosure.labels import PublishedLabels, publish_labels, stacked
from realgap.analysis.disclosure.published import Published
from realgap.analysis.gate import join_gates
from realgap.analysis.metric_choice import check_direction, choose_metrics
from realgap.analysis.model import Model
from realgap.analysis.references import with_named_references
from realgap.analysis.schemas import conform
from realgap.analysis.settings import Settings
from realgap.data.arguments.several import for_label
from realgap.data.predictions import Predictions
from realgap.metrics import Metric
from realgap.options.declare import FilePath
from realgap.report.label_exports import export_figures
from realgap.results.audit import Audit, audit_of, measure_source, on_decoy, withholding
from realgap.stats.inference import Hypotheses, Inference, infer, remembered

_TABLES = ("overall", "by_group", "gaps", "noise_floor", "by_seed", "requirements")


@dataclass(frozen=True, repr=False, eq=False)
class AuditOfLabels(Audit):
    """Its `source` is the first label's."""

    members: Mapping[str, Audit] = field(repr=False)

    @cached_property
    def labels(self) -> dict[str, Audit]:
        return {
            label: AuditOfOneLabel(**{each.name: getattr(audit, each.name) for each in fields(audit)}, family=self)
            for label, audit in self.members.items()
        }

    @cached_property
    def metrics(self) -> dict[str, Metric]:
        """Where labels share a metric's name, its scale may be any one's."""
        return {name: metric for audit in self.members.values() for name, metric in audit.metrics.items()}

    def export_figures(self, folder: FilePath, format: str = "png", *, min_group_size: int | None = None) -> list[Path]:
        """Each label's go into a folder of their own."""
        return export_figures(cast(PublishedLabels, self.publish(min_group_size)), folder, format)

    def _further(self, name: str) -> pl.DataFrame:
        return stacked({label: getattr(audit, name) for label, audit in self.labels.items()})

    def _publish(self, min_group_size: int | None) -> Published:
        real = {label: withholding(audit, min_group_size) for label, audit in self.members.items()}
        family = _Family({label: audit.source for label, audit in real.items()})

        def replay(labels: Sequence[str], edit: Edit) -> dict[str, Audit]:
            decoys = {label: on_decoy(real[label].source, edit) for label in labels}
            found = family.infer(decoys)
            return {label: audit_of(source, found[label]) for label, source in decoys.items()}

        def rejudge(audits: Mapping[str, Audit]) -> dict[str, Audit]:
            found = family.infer({label: each.source for label, each in audits.items() if each.source.real})
            return {label: _rejudged(audit, found[label]) for label, audit in audits.items()}

        return publish_labels(self, real, replay, rejudge)


@dataclass(frozen=True, repr=False, eq=False)
class AuditOfOneLabel(Audit):
    """It is published with its family's decoys, so that its report and the family's tell no more than either."""

    family: AuditOfLabels = field(repr=False)

    def _publish(self, min_group_size: int | None) -> Published:
        return cast(PublishedLabels, self.family.publish(min_group_size)).labels[self.settings["task"]]


class _Family:
    def __init__(self, sources: Mapping[str, Source]) -> None:
        self._hypotheses = {label: remembered(gap_hypotheses(source)) for label, source in sources.items()}
        self._confidence_level = next(iter(sources.values())).settings.confidence_level

    def infer(self, decoys: Mapping[str, Source]) -> dict[str, Inference]:
        """For every label, with these in the place of the real ones."""
        family: dict[str, Hypotheses] = self._hypotheses | {label: gap_hypotheses(own) for label, own in decoys.items()}
        return dict(zip(family, infer([*family.values()], self._confidence_level), strict=True))


def _rejudged(audit: Audit, inference: Inference) -> Audit:
    gaps = conform(audit.kind, "gaps", gap_table(audit.source, inference))
    return replace(audit, gaps=gaps, settings=audit.settings | {"n_tests": inference.n_tests})


def run_audit_of_labels(labels: Sequence[Predictions], settings: Settings) -> AuditOfLabels:
    sources = _measure_each(labels, settings)
    members = {}
    for label, inference in _Family(sources).infer({}).items():
        with for_label(label):
            members[label] = audit_of(sources[label], inference)
    gates = {label: audit.gate for label, audit in members.items() if audit.gate}
    tables: dict[str, Any] = {
        name: stacked({label: getattr(audit, name) for label, audit in members.items()}) for name in _TABLES
    }
    return AuditOfLabels(
        settings=shared.merge_settings({label: audit.settings for label, audit in members.items()}),
        notes=shared.merge_notes({label: audit.notes for label, audit in members.items()}),
        gate=join_gates(gates) if gates else None,
        **tables,
        source=next(iter(sources.values())),
        members=members,
    )


def _measure_each(labels: Sequence[Predictions], settings: Settings) -> dict[str, Source]:
    notes = [*shared.about_family(labels, settings)]
    labels = [with_named_references(replace(rows, notes=(*notes, *rows.notes)), settings.reference) for rows in labels]
    each = zip(
        labels, shared.own_settings(labels, settings), shared.shared_references(labels, settings.reference), strict=True
    )
    ready = {}
    for rows, own, references in each:
        with for_label(rows.task):
            check_direction(model := Model.of(rows, own), own)
            ready[rows.task] = model, references, own, choose_metrics(model, own)
    shared.check_tolerances(settings, [metric for *_, chosen in ready.values() for metric in chosen])
    sources = {}
    for label, arguments in ready.items():
        with for_label(label):
            sources[label] = measure_source(*arguments)
    return sources
