"""Fairness audits that say whether a gap between groups is real.

Each public name is loaded on first use, so that an audit does not wait for the code that trains.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from realgap import figures as figures
    from realgap import metrics as metrics
    from realgap.analysis.gate import Gate as Gate
    from realgap.data.predictions import Attribute as Attribute
    from realgap.data.predictions import Predictions as Predictions
    from realgap.errors import RealgapError as RealgapError
    from realgap.notes import Note as Note
    from realgap.results.audit import Audit as Audit
    from realgap.results.comparison import Comparison as Comparison
    from realgap.results.plan import Plan as Plan
    from realgap.results.remedies import Remedies as Remedies
    from realgap.results.run import Run as Run
    from realgap.results.run import Runs as Runs
    from realgap.results.stays import Stays as Stays
    from realgap.results.study import Study as Study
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
    _FUNCTIONS = ["audit", "compare", "remedy", "study", "plan", "sweep", "text", "acs", "mimic", "demo"]
    _RESULTS = ["Audit", "Comparison", "Remedies", "Study", "Plan", "Run", "Stays"]
    _HOMES = {name: f"workflows.{name}" for name in _FUNCTIONS} | {name: f"results.{name.lower()}" for name in _RESULTS}
    _HOMES |= {"load_acs": "workflows.acs", "load_mimic": "workflows.mimic", "Runs": "results.run"}
    _HOMES |= {"Gate": "analysis.gate", "Note": "notes", "RealgapError": "errors"}
    _HOMES |= dict.fromkeys(("Attribute", "Predictions"), "data.predictions")
    _HOMES |= dict.fromkeys(("Part", "TrainingData"), "training.tabular.data")
    _MODULES = ["figures", "metrics"]
    __all__ = [*_HOMES, *_MODULES]

    def __getattr__(name: str) -> object:
        if name == "__version__":
            return import_module("importlib.metadata").version(__name__)
        if name in _MODULES:
            return import_module(f"{__name__}.{name}")
        if name in _HOMES:
            return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
