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
    _HOMES = {
        "results.audit": ["Audit"],
        "results.comparison": ["Comparison"],
        "analysis.gate": ["Gate"],
        "results.plan": ["Plan"],
        "results.remedies": ["Remedies"],
        "results.run": ["Run", "Runs"],
        "results.stays": ["Stays"],
        "results.study": ["Study"],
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
