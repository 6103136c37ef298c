"""Words that say a group is not known."""

import numpy as np
import pytest

import realgap
from realgap.data.columns.spelling import is_unknown
from tests.helpers import codes, one

UNKNOWN = [
    *["NA", "n/a", "NULL", r"\N", ".", "?", "-", "#N/A", " Unknown ", "UNK", "Missing", "Declined", "Not reported"],
    *["NOT_SPECIFIED", "Prefer not to say", "Unknown/Invalid", "UNKNOWN/NOT SPECIFIED", "PATIENT DECLINED TO ANSWER"],
    *["UNABLE TO OBTAIN", "Race Not Available", "Other or unknown", "Don't know / Refused", "Unknown."],
]
KNOWN = ["None", "Other", "Not Hispanic", "No", "N", "A", "Native American", "Asian/Unknown", "UK", "0", "-1", "A-"]


def test_words_for_unknown_are_told_from_groups():
    assert [word for word in UNKNOWN + KNOWN if is_unknown(word)] == UNKNOWN


def audit(groups):
    return realgap.audit(groups=groups, prediction=np.arange(len(groups)) % 2)


@pytest.mark.parametrize("others", [["White"] * 20 + ["Black"] * 10, ["White"] * 20])
def test_the_largest_group_is_no_reference_if_it_is_unknown(others):
    result = audit(["NA"] * 40 + others)
    assert one(result.gaps, group="NA")["reference"] == "White"
    assert "unknown-words" in codes(result)


def test_minus_beside_plus_is_a_group():
    assert one(audit(["-"] * 40 + ["+"] * 20).gaps, group="+")["reference"] == "-"
