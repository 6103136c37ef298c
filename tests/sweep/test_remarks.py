"""What a training function leaves in `data.remarks` is its own affair."""

from realgap.runs.layout import Pair
from realgap.runs.read import load_remarks
from tests.sweep import recipes


def test_a_remark_named_search_is_kept_and_is_not_the_svcs_table(tmp_path):
    def train(shuffle_seed, init_seed, data):
        data.remarks["search"] = "grid"
        return recipes.noisy(shuffle_seed, init_seed, data)

    assert recipes.sweep(tmp_path, train, 1, debug=True).search.is_empty()
    assert load_remarks(tmp_path, Pair(7336, 235)) == {"search": "grid"}
