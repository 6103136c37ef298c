"""No note is dropped from a page, and none gives a small group away."""

import re
from dataclasses import replace
from html import unescape
from pathlib import Path

import pytest

import realgap
from realgap.notes import CATALOGUE, Note, public_notes
from tests.report import cases


@pytest.mark.parametrize(
    "message",
    [
        "12% of the test texts also occur in training, word for word.",  # as a run of the first release has it
        "Some text is taken for a stock phrase, and may be in every part.",
    ],
)
def test_a_page_says_so_where_copies_of_a_text_were_not_kept_apart(message):
    (shown,) = public_notes([Note("repeated-texts", message)])
    assert shown.message == message


CODES = {
    code
    for path in Path(realgap.__file__).parent.rglob("*.py")
    for code in re.findall(r'\bNote\(\s*"([^"]+)"', path.read_text())
}
PRIVATE = 'The 7 rows of "Rockall" are odd.'


@pytest.fixture(scope="module")
def results():
    return cases.one_of_each_kind()


def test_the_catalogue_holds_every_code_in_the_source_and_one_that_only_stored_runs_have():
    assert len(CODES) > 60
    assert set(CATALOGUE) == CODES | {"repeated-ids"}


@pytest.mark.parametrize("kind", ["audit", "comparison", "remedies", "study"])
def test_every_note_reaches_the_page_and_the_markdown(results, kind):
    notes = tuple(Note(code, f"It is {code}. Mind {code}.") for code in [*CATALOGUE, "from-a-later-release"])
    result = replace(results[kind], notes=notes)
    shown = result.publish().notes
    assert [note.code for note in shown] == [note.code for note in notes]
    for text in (unescape(result.to_html()), result.to_markdown()):
        for note in shown:
            assert all(sentence in text for sentence in note.message.split(". ")), note.code
        assert "from-a-later-release" not in text


@pytest.mark.parametrize(
    "code",
    [
        *("from-a-later-release", "merged-spellings", "encoding", "too-small-to-cut", "target-missed", "icd-10"),
        *("positive-label", "blank-means-no", "found-clusters", "few-units", "no-better-than-chance"),
    ],
)
def test_a_message_that_may_be_private_shows_as_a_general_sentence(code):
    (shown,) = public_notes([Note(code, PRIVATE)])
    assert shown.message.endswith(".")
    assert not re.search(r"Rockall|\b7\b", shown.message)


@pytest.mark.parametrize(
    ("code", "message", "public"),
    [
        (
            "positive-label",
            'Baseline: Positive label: "Yes" in "died" (7 of 1,200 rows). The value in row 3 occurs only once.',
            'Baseline: Positive label: "Yes" in "died".',
        ),
        (
            "blank-means-no",
            f'In "died", a blank was read as no (7 cells). {PRIVATE}',
            'In "died", a blank was read as no.',
        ),
        (
            "found-clusters",
            'Rows with the same "id" belong together: it has 7 values in 9 rows. The split and the intervals keep '
            "each value's rows as one cluster. If it is no id, pass --cluster none.",
            'Rows with the same "id" belong together. The split and the intervals keep '
            "each value's rows as one cluster.",
        ),
        (
            "few-units",
            "The evidence is then 3 units in place of 1,207 rows, and the intervals are likely to be wider.",
            "The evidence is then 3 units, and the intervals are likely to be wider.",
        ),
        (
            "backward-scores",
            "The model is worse than chance. The overall AUC is 0.31 (0.2 to 0.4), where chance gives 0.50. Check it.",
            "The model is worse than chance. Check it.",
        ),
    ],
)
def test_counts_are_cut_from_a_message_that_is_otherwise_shown(code, message, public):
    assert public_notes([Note(code, message)]) == (Note(code, public),)


def test_a_page_says_that_spellings_were_merged_and_names_none():
    groups = ["a", "b"] * 50 + ["Rockall", "rockall", "Rockall"]
    result = realgap.audit(groups=groups, prediction=[1, 1, 0] * 34 + [0])
    assert 'one group: "Rockall"' in " ".join(str(result).split())
    assert "are one group" in result.to_markdown()
    assert "ockall" not in result.to_markdown()
