"""The figure functions: their panels, their layout, and drawing in a user's axes."""

import doctest
import inspect
import io
import shutil
import subprocess
import sys
from dataclasses import replace
from itertools import combinations

import matplotlib as mpl
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

import realgap
from realgap import RealgapError, figures
from realgap.report.catalogue import FIGURES
from tests.frozen.cases import STORED_RUN
from tests.helpers import audit_counts
from tests.report import cases

NAMES = [figure.__name__ for each in FIGURES.values() for figure in each]
LONG = "Native Hawaiian and Other Pacific Islander, alone or in combination"


@pytest.fixture(scope="module")
def audit():
    return cases.audit_of({"a": 900, LONG: 600, "$x^$": 500}, second=["x", "y"], metrics=["tpr", "auc"])


def title(ax):
    return ax.get_title("left").replace("\n", " ")


def assert_nothing_is_clipped_or_covered(figure):
    FigureCanvasAgg(figure).draw()
    parts = [part for ax in figure.axes for part in (*ax.texts, ax.xaxis.label, ax.get_legend()) if part]
    titles = [text for ax in figure.axes for text in ax.get_children() if getattr(text, "get_text", None)]
    boxes = [part.get_window_extent() for part in {*parts, *(text for text in titles if text.get_text())}]
    assert all(figure.bbox.contains(*box.p0) and figure.bbox.contains(*box.p1) for box in boxes)
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))


def test_every_figure_of_the_report_has_a_documented_function():
    functions = {name: each for name, each in vars(figures).items() if inspect.isfunction(each) and name[0] != "_"}
    assert set(functions) == set(NAMES)
    for function in functions.values():
        assert "ax" in inspect.signature(function).parameters
        assert all(f"    {name} : " in function.__doc__ for name in inspect.signature(function).parameters)


def test_the_docstrings_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("run", "new-run"):
        shutil.copytree(STORED_RUN, name)
    namespace, done = {}, set()
    for name in NAMES:
        for example in doctest.DocTestParser().get_examples(getattr(figures, name).__doc__):
            if example.source not in done:  # each kind of result is made once
                exec(example.source, namespace)
                done.add(example.source)
        assert all(ax.has_data() for ax in namespace.pop("figure").axes), name


def test_importing_realgap_loads_no_plotting():
    code = "import sys, realgap.figures; print([m for m in sys.modules if 'matplotlib' in m or 'report.plots' in m])"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "[]\n"


def test_a_panel_is_picked_by_its_name_or_by_the_first_of_two(audit):
    assert [title(ax) for ax in figures.forest(audit, panel="auc").axes] == ["Ranking quality (AUC)"]
    assert len(figures.thresholds(audit, panel="fpr").axes) == 2
    (ax,) = figures.thresholds(audit, panel=("fpr", "site")).axes
    assert title(ax).startswith("False alarms (false positive rate): site")


def test_panels_are_drawn_in_the_users_axes_and_style(audit):
    with mpl.rc_context({"font.size": 11}):
        figure, before = Figure(figsize=(11, 5), layout="constrained"), dict(mpl.rcParams)
        axes = figure.subplots(1, 2, squeeze=False)
        assert figures.roc(audit, ax=axes) is figure
        assert dict(mpl.rcParams) == before
    assert [title(ax) for ax in figure.axes] == ["ROC curves by origin", "ROC curves by site"]
    assert {text.get_size() for text in axes[0, 0].get_legend().get_texts()} == {11}
    figure.savefig(io.BytesIO())  # as mathematics, "$x^$" would raise


def test_a_plain_figure_gets_room_for_its_names_but_a_shared_one_keeps_its_layout(audit):
    plain, shared = Figure(), Figure()
    assert_nothing_is_clipped_or_covered(figures.forest(audit, panel="tpr", ax=plain.subplots()))
    figures.forest(audit, panel="tpr", ax=shared.subplots(1, 2)[0])
    assert shared.get_layout_engine() is None


@pytest.mark.parametrize("name", ["forest", "thresholds", "composition"])
def test_long_names_fit(audit, name):
    assert_nothing_is_clipped_or_covered(getattr(figures, name)(audit))


def test_a_figure_is_laid_out_again_at_a_new_size(audit):
    figure = figures.forest(audit)
    figure._repr_png_()
    figure.set_figwidth(6.5)
    FigureCanvasAgg(figure).draw()
    assert min(text.get_window_extent().x0 for text in figure.axes[0].texts) > 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"ax": Figure().subplots()}, "needs 2 axes, one for each panel, and has 1. Or pick .*'tpr', 'auc'"),
        ({"ax": Figure().subplots(2), "panel": "tpr"}, "needs 1 axes, one for each panel, and has 2.$"),
        ({"ax": Figure()}, "takes matplotlib axes"),
        ({"panel": "fpr"}, "no panel 'fpr'. It has 'tpr', 'auc'"),
    ],
)
def test_what_does_not_fit_is_refused(audit, options, message):
    with pytest.raises(RealgapError, match=message):
        figures.forest(audit, **options)


def test_a_result_of_another_kind_is_refused(audit):
    with pytest.raises(RealgapError, match="of the kind study"):
        figures.spread(audit)


def test_real_gaps_are_among_the_groups_that_are_drawn():
    groups = {f"g{number:02}": (40, 40, 40, 40) for number in range(70)} | {"big": (900,) * 4, "z": (20, 40, 300, 40)}
    (ax,) = figures.forest(audit_counts(groups, metrics="tpr")).axes
    assert title(ax).endswith("60 of 71 groups")
    assert [text.get_text() for text in ax.texts][1:] == [*list(groups)[:59], "z"]


def test_the_legend_names_the_results_confidence_level():
    result = realgap.demo()
    (ax,) = figures.forest(replace(result, settings=result.settings | {"confidence_level": 0.9})).axes
    assert "90% interval" in [text.get_text() for text in ax.get_legend().get_texts()]
