"""No number, verdict or column of a result moves unless that is meant. The other tests say whether they are right."""

import json
import lzma
import math

import pytest

from tests.frozen.cases import CASES, file_of


def differences(kept, found, place="result"):
    """Keys may be added, as the JSON's format allows."""
    if isinstance(kept, dict) and isinstance(found, dict) and [key for key in found if key in kept] == list(kept):
        for key in kept:
            yield from differences(kept[key], found[key], f"{place}.{key}")
    elif isinstance(kept, list) and isinstance(found, list) and len(kept) == len(found):
        for number, pair in enumerate(zip(kept, found, strict=True)):
            yield from differences(*pair, f"{place}[{number}]")
    elif isinstance(kept, float) and isinstance(found, float):
        if not math.isclose(kept, found, rel_tol=1e-6, abs_tol=1e-8):
            yield f"{place}: {kept} became {found}"
    elif kept != found or type(kept) is not type(found):
        yield f"{place}: {kept!r:.200} became {found!r:.200}"


@pytest.mark.parametrize("name", CASES)
def test_a_result_is_as_it_was_frozen(name):
    kept = json.loads(lzma.decompress(file_of(name).read_bytes()))
    assert list(differences(kept, json.loads(CASES[name]().to_json())))[:10] == []
