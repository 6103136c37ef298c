"""One layout serves the terminal, the page, Markdown and the notebook."""

import re
import subprocess
import sys
from dataclasses import replace
from html import unescape

import pytest
from markdown_it import MarkdownIt

import realgap
from realgap.report.document import Bullets, Detail, Document, Paragraph, Section
from realgap.report.render import markdown, terminal
from tests.helpers import audit_counts
from tests.report import cases

KINDS = ["audit", "comparison", "remedies", "study"]
GITHUB = MarkdownIt("commonmark").enable(["table", "strikethrough"])
MARKUP = ["*a*", "__init__", "`b`", "[c](d)", "![e](f)", "~~g~~", "&amp;", "back\\", "# h", "- i", "1. j", "> k", "---"]
ONE_OF_EACH = {
    "a": (900, 100, 1000, 3000),
    "b": (900, 100, 2000, 2000),
    "c": (900, 100, 1000, 3000),
    "d": (20, 20, 12, 18),
}


def flat(text):
    return " ".join(str(text).split())


def read(page):
    """The words of a page, less its style and its figures."""
    return flat(unescape(re.sub(r"<(style|svg).*?</\1>|<[^>]+>", " ", page, flags=re.DOTALL)))


def texts(source):
    """Each paragraph's and cell's text, as GitHub's grammar reads it. It fails on any markup but bold."""
    inline = [token.children for token in GITHUB.parse(source) if token.type == "inline"]
    assert {part.type for parts in inline for part in parts} <= {"text", "strong_open", "strong_close"}
    return ["".join(part.content for part in parts) for parts in inline]


@pytest.mark.parametrize("kind", KINDS)
def test_only_the_terminal_names_a_small_group(kind):
    result = cases.one_of_each_kind()[kind]
    assert "Rockall" in result.to_json()
    for shared in (result.to_markdown(), result._repr_html_(), result._repr_mimebundle_()["text/plain"]):
        assert "1 group of under 11 rows was withheld" in shared
        assert "Rockall" not in shared
        assert "807" not in read(shared).replace("0.807", "")
    assert "807" in str(result)
    assert "withheld" not in str(result)


@pytest.mark.parametrize("kind", KINDS)
def test_with_nothing_withheld_markdown_has_every_figure_of_the_terminal(kind):
    result = cases.one_of_each_kind()[kind]
    figure = r"[-+]?\d[\d,]*\.\d+"
    less_counts = re.sub(r"base rate +TP.*?\n\n", "", str(result), flags=re.DOTALL)  # which are published whole
    printed = set(re.findall(figure, less_counts.partition("NOTES")[0]))
    assert len(printed) > 5
    assert printed <= set(re.findall(figure, result.to_markdown(min_group_size=1)))


def test_each_verdict_has_one_wording():
    result = audit_counts(ONE_OF_EACH, metrics="tpr", fail_on="gap")
    assert result.gaps["verdict"].to_list() == ["gap", "equivalent", "inconclusive"]
    for text in (flat(result), read(result.to_html()), result.to_markdown()):
        assert "FAILED on 3 gaps: 1 real gap, 1 within tolerance, 1 cannot tell yet." in text
        assert not re.search("inconclusive|equivalent|undecided|Ruled out|Cannot be told", text)


def test_the_level_is_the_results_own():
    result = audit_counts(ONE_OF_EACH, metrics="tpr")
    text = replace(result, settings=result.settings | {"confidence_level": 0.9}).to_markdown()
    assert all(words in text for words in ("Gap (90% interval)", "Intervals are 90%", "p-value was below 0.1,"))
    assert "95%" not in text


def test_a_notebook_shows_each_gaps_estimate_interval_and_verdict_with_a_figure():
    result = audit_counts(ONE_OF_EACH, metrics="tpr")
    view, gap = result._repr_html_(), result.gaps.row(0, named=True)
    interval = f"({100 * gap['conf_low']:.1f} to {100 * gap['conf_high']:.1f})"
    assert re.search(rf"Real gaps .* 50.0% vs 75.0% -25.0 pts {re.escape(interval)} .*Within tolerance", read(view))
    assert view.count("<svg") == 1
    assert view.count("<details") == view.count(" open>") == 3
    assert "Method" not in view


def test_users_text_stays_text_in_markdown():
    names = [*cases.HOSTILE, *MARKUP]
    result = audit_counts(dict.fromkeys(names, (20, 20, 20, 20)), metrics="tpr")
    shown = texts(result.to_markdown(context="\n\n".join(["    code", *names])))
    assert all(shown.count(name) > 1 for name in names)  # as a paragraph, and in cells
    assert "code" in shown
    assert texts(markdown.render(Document("t", findings=[Bullets(names)])))[1:] == names


def test_markdown_makes_no_link_and_no_new_line_of_a_name():
    assert markdown.escape("www.a.org http://b c@d\n\x1b") == r"www\.a.org http\://b c\@d\\n\\x1b"


def test_the_terminal_leaves_detail_out_and_does_not_work_it_out():
    def never():
        raise AssertionError
        yield

    sections = [Section("Empty", [Detail(never())], "lead"), Section("Full", [Paragraph("[red]text")], "lead")]
    assert (
        terminal.plain(terminal.render(Document(headline="Head", findings=sections))) == "Head\n\nFULL\nlead\n[red]text"
    )
    result = cases.audit_of({"a": 900, "b": 500})
    str(result)
    assert not {"calibration", "curves", "tradeoff", "impact"} & set(vars(result))


def test_printing_and_markdown_load_no_drawing_or_template_library():
    program = (
        "import sys, realgap; result = realgap.audit(groups=['a', 'b'] * 50, prediction=[1, 1, 1, 0] * 25); "
        "str(result), result.to_markdown(); print({'matplotlib', 'jinja2', 'rich.table'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout == "set()\n"


def test_markdown_checks_its_options():
    with pytest.raises(realgap.RealgapError, match="min_group_size"):
        audit_counts(ONE_OF_EACH).to_markdown(min_group_size=0)
