"""The guides' examples run as written, and the docs name what the product has."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

import realgap
from benchmarks.real_scores import DATA

ROOT = Path(__file__).parents[1]
PAGES = [
    page
    for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))
    if re.search("```(sh|python)", page.read_text())
]


@pytest.fixture(scope="module")
def demo_folder(tmp_path_factory):
    realgap.demo(folder := tmp_path_factory.mktemp("demo"))
    return folder


@pytest.fixture
def _demo(demo_folder, tmp_path):
    """What `realgap demo --out demo` leaves."""
    shutil.copytree(demo_folder, tmp_path / "demo")


@pytest.mark.usefixtures("_demo")
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(page, cli):
    namespace = {"__name__": "example"}
    for language, needs_data, code in re.findall(r"```(sh|python)( data)?\n(.*?)```", page.read_text(), re.DOTALL):
        if needs_data and not DATA.is_dir():
            continue
        for file in DATA.glob("acs/*.gz") if needs_data else ():
            shutil.copyfile(file, file.name)
        if language == "python":
            exec(code, namespace)
            for name in re.findall(r"^def (test_\w+)", code, re.MULTILINE):
                namespace[name]()
            continue
        for line in code.replace("\\\n", "").splitlines():
            if line.startswith("realgap "):
                status, _, errors = cli("", *shlex.split(line, comments=True)[1:])
                assert status == 0, f"{line}\n{errors}"


def test_the_readme_shows_the_demo_as_it_is():
    shown = re.search(r"```text\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)[1]
    assert set(shown.splitlines()) <= set(str(realgap.demo()).splitlines())


@pytest.mark.usefixtures("_demo", "cli")
def test_the_readme_shows_what_its_example_prints(capsys):
    code, shown = re.search(
        r"```python\n(.*?)```\n\n```text\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL
    ).groups()
    exec(code, {})
    assert shown in capsys.readouterr().out


def test_every_note_is_explained():
    source = "".join(path.read_text() for path in ROOT.glob("src/**/*.py"))
    explained = re.findall(r"^\| `([a-z-]+)` \|", (ROOT / "docs/notes.md").read_text(), re.MULTILINE)
    assert set(re.findall(r'Note\(\s*"([a-z-]+)"', source)) == set(explained)


def test_every_column_is_explained():
    reference, result = (
        "".join((ROOT / f"docs/{page}.md").read_text() for page in ("reference", "report")),
        realgap.demo().to_dict(),
    )
    columns = {column for table in result.values() if isinstance(table, list) for row in table[:1] for column in row}
    assert {
        column
        for column in columns - {"code", "message"}
        if f"`{re.sub('_(low|high)$', '', column)}`" not in reference and f"`{column}`" not in reference
    } == set()


def test_every_link_leads_somewhere():
    for page in (ROOT / "README.md", *ROOT.glob("docs/*.md")):
        for file, anchor in re.findall(r"\]\(([\w./]*)(?:#([\w-]+))?\)", page.read_text()):
            target = page.parent / (file or page.name)
            assert target.exists(), file
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
                assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings], anchor
