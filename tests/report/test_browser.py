"""The pages in headless Chromium."""

import shutil

import polars as pl
import pytest
from playwright.sync_api import sync_playwright

import realgap
from tests.compare.test_compare import people, sweep
from tests.report import cases

BROWSER = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
pytestmark = pytest.mark.skipif(BROWSER is None, reason="Chromium is not on the PATH")

CLASHES = """() => [...document.querySelectorAll('svg')].flatMap(svg => {
    const frame = svg.getBoundingClientRect(), slack = 1.5;
    const texts = [...svg.querySelectorAll('text')].map(t => [t.textContent, t.getBoundingClientRect()]);
    const out = b => b.left < frame.left - slack || b.right > frame.right + slack || b.top < frame.top - slack
        || b.bottom > frame.bottom + slack;
    const over = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > slack
        && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 0.3 * Math.min(a.height, b.height, 14);
    return texts.flatMap(([words, box], i) => out(box) ? [`clipped: ${words}`]
        : texts.slice(i + 1).filter(([, other]) => over(box, other)).map(([other]) => `${words} over ${other}`));
})"""


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=BROWSER, args=["--disable-background-networking"])
        yield chromium
        chromium.close()


def visit(browser, path):
    """Open a page on a phone's width, and check what must hold of every page."""
    page, events = browser.new_page(viewport={"width": 400, "height": 800}), []
    page.on("request", lambda request: request.url.startswith(("data:", path.as_uri())) or events.append(request.url))
    page.on("console", lambda message: events.append(message.text))
    page.on("pageerror", events.append)
    page.goto(path.as_uri())
    assert events == []
    assert page.evaluate("document.documentElement.scrollWidth") <= 400
    assert page.locator("svg").count() > 3
    assert page.evaluate(CLASHES) == []
    return page


def test_hostile_names_are_inert_and_appear_as_typed(browser, tmp_path):
    result = cases.audit_of(dict.fromkeys([*cases.HOSTILE, "W" * 150], 200))
    result.to_html(tmp_path / "r.html", context="</p><script>window.hacked=1</script>")
    page = visit(browser, tmp_path / "r.html")
    assert page.locator("script, img").count() == 0
    assert page.evaluate("window.hacked") is None
    cells, drawn = page.locator("td").all_text_contents(), "".join(page.locator("svg text").all_text_contents())
    for name in cases.HOSTILE:
        assert name in cells
        assert name.replace(" ", "") in drawn.replace(" ", "")
    assert "</p><script>" in page.inner_text("main")


def test_forty_intersections_fit(browser, tmp_path):
    cases.forty_intersections().to_html(tmp_path / "r.html")
    page = visit(browser, tmp_path / "r.html")
    page.set_viewport_size({"width": 1200, "height": 800})
    assert page.locator(".cards").bounding_box()["y"] + page.locator(".cards").bounding_box()["height"] <= 800


def test_a_folded_table_opens_from_its_link_and_in_print(browser, tmp_path):
    cases.audit_of({"a": 900, "b": 500}, metrics="tpr").to_html(tmp_path / "r.html")
    page = visit(browser, tmp_path / "r.html")
    gaps, groups = page.locator("details table").first, page.locator("details table").last
    assert not gaps.is_visible()
    page.get_by_role("link", name="Cannot tell yet").click()
    assert (gaps.is_visible(), groups.is_visible()) == (True, False)
    page.emulate_media(media="print")
    assert page.locator("details:not([open])").evaluate("each => each.offsetHeight") > 100


def test_a_study_draws_every_figure(browser, tmp_path):
    study = cases.study_of(["<script>", "$x^2$ 汉族"])
    study.to_html(tmp_path / "r.html")
    page = visit(browser, tmp_path / "r.html")
    assert page.locator("script").count() == 0
    text = page.inner_text("main")
    assert all(
        f"{name}" in text for name in ("Figure 1", "Figures 2 and 5", "Figure 3", "Figure 4", "Figures 6", "Table B.1")
    )
    assert "$x^2$ 汉族: every seed" in page.locator("svg text").all_text_contents()
    assert len(study.export_figures(tmp_path, "svg")) == 9


def test_comparisons_and_remedies_fit_and_keep_names_inert(browser, tmp_path):
    table = people(12_000).with_columns(pl.col("g").replace({"a": cases.HOSTILE[0], "b": cases.HOSTILE[2]}))
    before, after = (sweep(tmp_path / feature, feature, table, seeds=5) for feature in ("biased", "fair"))
    for result in (realgap.compare(before, after), realgap.remedy(before)):
        result.to_html(path := tmp_path / f"{result.kind}.html")
        page = visit(browser, path)
        assert page.locator("script").count() == 0
        assert "$x^2$" in page.locator(".cards").inner_text()
