"""Fairness audits that say whether a gap between groups is real."""

from realgap.analysis.audit import Audit
from realgap.analysis.gate import Gate
from realgap.analysis.plan import Plan, plan
from realgap.errors import RealgapError
from realgap.notes import Note
from realgap.workflows.audit import audit
from realgap.workflows.demo import demo

__all__ = ["Audit", "Gate", "Note", "Plan", "RealgapError", "audit", "demo", "plan"]
