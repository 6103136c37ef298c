"""An error names an option as its caller spells it."""

import pickle

import polars as pl
import pytest

import realgap
from realgap import RealgapError


@pytest.mark.parametrize(
    ("written", "in_python"),
    [
        ("A table needs a --group, and a --label.", "A table needs groups=, and label=."),
        ("Give an explicit --metric, such as --metric tpr.", 'Give an explicit metrics=, such as metrics="tpr".'),
        ('--metric cannot be "x".', 'metrics= cannot be "x".'),
        ("Use --jobs 1 in place of --scheduler.", "Use jobs=1 in place of scheduler=."),
        ("Add --blank-is-negative, or --cluster none.", "Add blank_is_negative=True, or cluster=False."),
        ("Add --missing=-9.5, which applies.", "Add missing=-9.5, which applies."),
        ("It takes only the value: --missing=not known.", 'It takes only the value: missing="not known".'),
        ("It takes only the value: --missing=18-25.", 'It takes only the value: missing="18-25".'),
        ("--missing no applies to all.", 'missing="no" applies to all.'),
        ("Cut it with --bins my age=EDGE,EDGE.", 'Cut it with bins={"my age": [EDGE, EDGE]}.'),
        ("Add --seed run no, and --row-id.", 'Add seed="run no", and row_id=.'),
        ('Add --feature "*" --feature "x".', 'Add features=["*", "x"].'),
        ('Cannot load --model "a --label b".', 'Cannot load model="a --label b".'),
        ('"5" nail" is no --label, nor is "--label".', '"5" nail" is no label=, nor is "--label".'),
    ],
)
def test_options_become_keywords(written, in_python):
    error = RealgapError(written)
    for each in (error, pickle.loads(pickle.dumps(error))):
        assert (str(each), each.on_command_line) == (in_python, written)


@pytest.mark.parametrize(
    "message",
    [
        'No column "--cluster none".',
        "There is no file data/--label or --label.csv or --out/x or old--label.",
        "Run `realgap audit t.csv --label y --cluster none`.",
        "Run pip install --upgrade torch.",
        "It must be a number, not '--label'.",
    ],
)
def test_other_text_stays(message):
    assert str(RealgapError(message)) == message


def test_each_caller_gets_its_own_spelling(cli):
    pl.DataFrame({"y": [0, 1] * 20, "g": list("aabb") * 10, "s": range(40)}).write_csv("t.csv")
    with pytest.raises(RealgapError, match=r"^flag_rate= must be"):
        realgap.audit("t.csv", label="y", groups="g", score="s", flag_rate=5)
    assert cli("audit t.csv --label y --group g --score s --flag-rate 5")[2].startswith("Error: --flag-rate must be")


def test_a_plan_has_one_metric(cli):
    with pytest.raises(RealgapError, match=r'^metric= cannot be "tp"'):
        realgap.plan(share=0.1, gap=0.1, metric="tp")
    assert '--metric cannot be "tp"' in cli("plan --share 0.1 --gap 0.1 --metric tp")[2]
