import pytest

from realgap.analysis.disclosure.notes import public_notes
from realgap.notes import Note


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
