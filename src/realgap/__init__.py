"""Fairness audits that say whether a gap between groups is real."""

from realgap.analysis.audit import Audit
from realgap.analysis.gate import Gate
from realgap.analysis.plan import Plan, plan
from realgap.analysis.run import Run
from realgap.errors import RealgapError
from realgap.notes import Note
from realgap.workflows.audit import audit
from realgap.workflows.demo import demo
from realgap.workflows.sweep import sweep

__all__ = ["Audit", "Gate", "Note", "Plan", "RealgapError", "Run", "audit", "demo", "plan", "sweep"]
