"""What a training function only adds to is no part of its recipe. What it reads is."""

import pytest

from realgap import RealgapError
from realgap.data.fingerprint import fingerprint
from tests.sweep import recipes
from tests.sweep.recipes import sweep

SEEN = []


def logs_its_seed(shuffle_seed, init_seed, data):
    SEEN.append(init_seed)
    return recipes.noisy(shuffle_seed, init_seed, data)


def test_a_function_that_appends_to_a_global_list_resumes(tmp_path):
    sweep(tmp_path, logs_its_seed, 1, debug=True)
    assert len(sweep(tmp_path, logs_its_seed, 2, debug=True).seeds) == 2
    assert SEEN == [235, 5192]


def test_a_function_that_reads_its_list_is_refused_with_the_reason(tmp_path):
    seen = []

    def train(shuffle_seed, init_seed, data):
        seen.append(init_seed)
        return recipes.noisy(shuffle_seed, len(seen), data)

    sweep(tmp_path, train, 1, debug=True)
    with pytest.raises(RealgapError, match=r"another recipe.*only appends.*data\.remarks"):
        sweep(tmp_path, train, 2, debug=True)


@pytest.mark.parametrize(
    ("body", "counts"),
    [
        ("LIST.append(a)", False),
        ("[LIST.extend([each]) for each in (a, b)]", False),
        ("LIST.append(LIST[0])", True),
        ("LIST.append(a); return [LIST for _ in 'ab']", True),
        ("LIST.append(a); return helper()", True),
        ("return LIST.pop()", True),
        ("LIST.append(a); return globals()['LIST']", True),
    ],
)
def test_a_list_counts_if_anything_reads_it(body, counts):
    def of(content):
        exec(f"def helper(): return LIST\ndef recipe(a, b): {body}", scope := {"__name__": "mine", "LIST": content})
        return fingerprint(scope["recipe"])

    assert (of([]) != of([1])) == counts
