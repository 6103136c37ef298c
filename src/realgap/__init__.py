"""Fairness audits that say whether a gap between groups is real."""

from realgap import figures
from realgap.analysis.audit.result import Audit
from realgap.analysis.compare.result import Comparison
from realgap.analysis.gate import Gate
from realgap.analysis.plan import Plan
from realgap.analysis.remedy.result import Remedies
from realgap.analysis.run import Run, Runs
from realgap.analysis.stays import Stays
from realgap.analysis.study.result import Study
from realgap.errors import RealgapError
from realgap.notes import Note
from realgap.workflows.acs import acs, load_acs
from realgap.workflows.audit import audit
from realgap.workflows.compare import compare
from realgap.workflows.demo import demo
from realgap.workflows.mimic import load_mimic, mimic
from realgap.workflows.plan import plan
from realgap.workflows.remedy import remedy
from realgap.workflows.study import study
from realgap.workflows.sweep import sweep
from realgap.workflows.text import text

__all__ = [
    "Audit",
    "Comparison",
    "Gate",
    "Note",
    "Plan",
    "RealgapError",
    "Remedies",
    "Run",
    "Runs",
    "Stays",
    "Study",
    "acs",
    "audit",
    "compare",
    "demo",
    "figures",
    "load_acs",
    "load_mimic",
    "mimic",
    "plan",
    "remedy",
    "study",
    "sweep",
    "text",
]
