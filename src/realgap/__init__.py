"""Fairness audits that say whether a gap between groups is real."""

from realgap import figures
from realgap.analysis.audit import Audit
from realgap.analysis.gate import Gate
from realgap.analysis.plan import Plan, plan
from realgap.analysis.run import Run
from realgap.analysis.study import Study
from realgap.errors import RealgapError
from realgap.notes import Note
from realgap.workflows.acs import acs, load_acs
from realgap.workflows.audit import audit
from realgap.workflows.demo import demo
from realgap.workflows.study import study
from realgap.workflows.sweep import sweep

__all__ = [
    "Audit",
    "Gate",
    "Note",
    "Plan",
    "RealgapError",
    "Run",
    "Study",
    "acs",
    "audit",
    "demo",
    "figures",
    "load_acs",
    "plan",
    "study",
    "sweep",
]
