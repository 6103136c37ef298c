"""Fairness audits that say whether a gap between groups is real.

Each public name is loaded on first use, so that an audit does not wait for the code that trains.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from realgap import figures as figures
    from realgap import metrics as metrics
    from realgap.analysis.audit.result import Audit as Audit
    from realgap.analysis.compare.result import Comparison as Comparison
    from realgap.analysis.gate import Gate as Gate
    from realgap.analysis.plan import Plan as Plan
    from realgap.analysis.remedy.result import Remedies as Remedies
    from realgap.analysis.run import Run as Run
    from realgap.analysis.run import Runs as Runs
    from realgap.analysis.stays import Stays as Stays
    from realgap.analysis.study.result import Study as Study
    from realgap.data.predictions import Attribute as Attribute
    from realgap.data.predictions import Predictions as Predictions
    from realgap.errors import RealgapError as RealgapError
    from realgap.notes import Note as Note
    from realgap.training.tabular.data import Part as Part
    from realgap.training.tabular.data import TrainingData as TrainingData
    from realgap.workflows.acs import acs as acs
    from realgap.workflows.acs import load_acs as load_acs
    from realgap.workflows.audit import audit as audit
    from realgap.workflows.compare import compare as compare
    from realgap.workflows.demo import demo as demo
    from realgap.workflows.mimic import load_mimic as load_mimic
    from realgap.workflows.mimic import mimic as mimic
    from realgap.workflows.plan import plan as plan
    from realgap.workflows.remedy import remedy as remedy
    from realgap.workflows.study import study as study
    from realgap.workflows.sweep import sweep as sweep
    from realgap.workflows.text import text as text

    __version__: str
else:
    _HOMES = {
        "analysis.audit.result": ["Audit"],
        "analysis.compare.result": ["Comparison"],
        "analysis.gate": ["Gate"],
        "analysis.plan": ["Plan"],
        "analysis.remedy.result": ["Remedies"],
        "analysis.run": ["Run", "Runs"],
        "analysis.stays": ["Stays"],
        "analysis.study.result": ["Study"],
        "data.predictions": ["Attribute", "Predictions"],
        "errors": ["RealgapError"],
        "notes": ["Note"],
        "training.tabular.data": ["Part", "TrainingData"],
        "workflows.acs": ["acs", "load_acs"],
        "workflows.mimic": ["load_mimic", "mimic"],
    }
    _VERBS = ["audit", "compare", "demo", "plan", "remedy", "study", "sweep", "text"]
    _HOMES |= {f"workflows.{verb}": [verb] for verb in _VERBS}
    _MODULES = ["figures", "metrics"]
    __all__ = [name for names in (*_HOMES.values(), _MODULES) for name in names]

    def __getattr__(name: str) -> object:
        if name == "__version__":
            return import_module("importlib.metadata").version(__name__)
        if name in _MODULES:
            return import_module(f"{__name__}.{name}")
        for home, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"{__name__}.{home}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
