"""The public functions, their documentation and their commands, which all come from one declaration of each option."""

import ast
import doctest
import inspect
import json
import pickle
import re
import subprocess
import sys
import tomllib
import typing
from pathlib import Path

import pytest

import realgap
from realgap import RealgapError
from realgap.metrics import METRICS
from tests.helpers import from_counts

VERBS = "audit", "compare", "remedy", "study", "plan", "sweep", "text", "acs", "mimic", "demo"
FUNCTIONS = [getattr(realgap, name) for name in (*VERBS, "load_acs", "load_mimic")]
PLURALS = {"group": "groups", "metric": "metrics", "remedy": "remedies", "feature": "features", "state": "states"}
OF_COMMANDS = {"json", "html", "context", "figures", "figure_format", "tables", "table_format", "min_group_size"}
every_function = pytest.mark.parametrize("function", FUNCTIONS, ids=lambda function: function.__name__)


def section(function, title):
    return re.search(rf"^{title}\n-+\n(.*?)(?=^\w+\n-+$|\Z)", function.__doc__, re.DOTALL | re.MULTILINE)[1]


def flags(cli, command):
    return re.findall(r"^  (--[a-z-]+)(?= +[^ ]|$)", cli(f"{command} --help")[1].partition("Options:")[2], re.MULTILINE)


def python(code, *arguments):
    return subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, text=True, check=True).stdout


@every_function
def test_each_parameter_is_documented(function):
    entries = dict(re.findall(r"^(\w+) : .+\n((?:    .+\n)*)", section(function, "Parameters"), re.MULTILINE))
    assert list(entries) == list(inspect.signature(function).parameters)
    assert [name for name, words in entries.items() if len(words.split()) < 3 or "As in " in words] == []
    assert len(section(function, "Returns").strip().splitlines()) >= 2


@every_function
def test_the_example_calls_the_function_with_its_own_keywords(function):
    """Those that need a download or an encoder are not run as doctests."""
    code = "".join(each.source for each in doctest.DocTestParser().get_examples(section(function, "Examples")))
    calls = [node for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Call)]
    (call,) = [each for each in calls if ast.unparse(each.func) == function.__name__]
    assert {each.arg for each in call.keywords} <= {None, *inspect.signature(function).parameters}


@every_function
def test_signatures_are_flat_and_typed(function):
    signature = inspect.signature(function)
    assert not re.search(r"\bAny\b|\*\w", str(signature))
    assert set(typing.get_type_hints(function)) == {*signature.parameters, "return"}
    assert pickle.loads(pickle.dumps(function)) is function


def test_a_wrong_call_fails_with_the_nearest_name():
    with pytest.raises(TypeError, match=r"audit\(\) .* keyword argument 'group'\. Did you mean \"groups\"\?"):
        realgap.audit("t.csv", group="sex")
    with pytest.raises(TypeError, match="missing a required argument: 'share'"):
        realgap.plan(gap=0.1)
    with pytest.raises(TypeError, match="too many positional"):
        realgap.audit("t.csv", "label")


@pytest.mark.parametrize("command", VERBS)
def test_a_command_has_its_functions_options(cli, command):
    names = {flag[2:].replace("-", "_") for flag in flags(cli, command)} - {"help", "cohort_only"}
    parameters = inspect.signature(getattr(realgap, command)).parameters
    names = {name if name in parameters else PLURALS.get(name, name) for name in names}
    keywords = {name for name, each in parameters.items() if each.kind is each.KEYWORD_ONLY or name == "out"}
    assert names - OF_COMMANDS == keywords - OF_COMMANDS - {"progress"}


@pytest.mark.parametrize("function", FUNCTIONS, ids=lambda function: function.__name__)
def test_errors_know_every_option(function):
    """Each flag is reworded as its keyword."""
    for option in function.options:
        if option.kw_only and option.name not in ("progress", "metric"):  # a verb of one metric rewords its own
            assert str(RealgapError(option.flag)) in (f"{option.name}=", f"{option.name}=True")


def test_the_help_lists_the_metrics(cli):
    for words in (cli("audit --help")[1], cli("plan --help")[1], realgap.compare.__doc__):
        assert set(METRICS) <= set(re.findall(r"\w+", words))


@pytest.mark.parametrize("level", [95, 0.5, 1, 0.05, "high", float("nan")])
@pytest.mark.parametrize("verb", ["audit", "compare", "remedy", "study", "plan", "acs"])
def test_a_confidence_level_is_a_high_fraction(verb, level):
    required = {"remedy": {"run": "r"}, "study": {"runs": "r"}, "plan": {"share": 0.1}, "acs": {"out": "r"}}
    with pytest.raises(RealgapError, match=r"^confidence_level= must be .* 0\.5 and 1, .* For 95%, write 0\.95\.$"):
        getattr(realgap, verb)(**required.get(verb, {}), confidence_level=level)


def test_the_confidence_level_reaches_the_result(cli):
    assert cli("plan --gap 0.05 --prevalence 0.2 --share 0.1 --confidence-level 0.9 --json p.json")[0] == 0
    assert json.loads(Path("p.json").read_text())["settings"]["confidence_level"] == 0.9


def test_a_whole_number_may_end_in_zeros(cli):
    line = "plan --gap 0.05 --prevalence 0.2 --share 0.1 --tests"
    assert cli(f"{line} 20.0") == cli(f"{line} 20")
    assert cli(f"{line} 2.5")[0] == 2


def test_none_means_the_default():
    asked = {"gap": 0.05, "prevalence": 0.2, "share": 0.1}
    assert realgap.plan(**asked, power=None, metric=None).to_dict() == realgap.plan(**asked).to_dict()


def test_the_version_is_the_projects(cli):
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    assert realgap.__version__ == project["version"]
    assert cli("--version")[1] == f"realgap {project['version']}\n"


def test_type_checkers_and_programs_see_the_same_names():
    namespace = {}
    exec("from realgap import *", namespace)
    source = ast.parse(inspect.getsource(realgap))
    typed = {node.asname for node in ast.walk(source) if isinstance(node, ast.alias) and node.asname}
    assert set(namespace) - {"__builtins__"} == typed == set(dir(realgap)) - {"__version__"}
    assert typed >= {"Predictions", "Attribute", "TrainingData", "Part", *VERBS}
    assert not hasattr(realgap, "adit")


def test_the_audit_command_loads_only_what_it_needs(tmp_path):
    from_counts(a=(9, 9, 9, 9), b=(9, 9, 9, 9)).write_csv(file := tmp_path / "t.csv")
    code = "import sys; from realgap.cli import app; app(standalone_mode=False); print(*sys.modules)"
    line = "audit", file, "--label", "label", "--group", "group", "--prediction", "flag"
    loaded = set(python(code, *line).splitlines()[-1].split())
    assert "realgap.workflows.audit" in loaded
    heavy = {
        "numba",
        "pandas",
        "pyarrow",
        "matplotlib",
        "jinja2",
        "sklearn",
        "scipy.stats",
        "joblib",
        "torch",
        "requests",
        "pydantic",
    }
    others = {"training", "datasets", "report.plots", *(f"workflows.{verb}" for verb in VERBS[1:])}
    assert loaded & (heavy | {f"realgap.{name}" for name in others}) == set()
