"""A run that a release wrote opens, whole, in every later one."""

from pathlib import Path

import polars as pl
from polars.testing import assert_frame_equal

import realgap
from tests.helpers import codes

RUN = Path(__file__).parent / "simulated-format-1"


def test_a_run_of_format_1_gives_the_same_audit():
    result, stored = realgap.audit(RUN), pl.read_csv(RUN.with_suffix(".csv"))
    found, limits = result.gaps.select(stored.columns), ["conf_low", "conf_high"]
    assert_frame_equal(found.drop(limits), stored.drop(limits), abs_tol=1e-9)
    # The stored limits are those of the release that wrote the run. Today's are held in tests/frozen, on this run too.
    assert_frame_equal(found.select(limits), stored.select(limits), abs_tol=0.1)
    assert [result.settings[name] for name in ("n_seeds", "clustered", "weighted")] == [4, True, True]
    assert "seeds-crashed" in codes(result)


def test_its_validation_rows_open_too():
    assert realgap.study(RUN).by_seed["validation_auc"].count() == 4
    assert realgap.compare(RUN, RUN).changes["estimate"].abs().max() == 0
