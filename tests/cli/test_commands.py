import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from rich.cells import cell_len

import realgap
from realgap.cli.commands import COMMANDS
from tests.helpers import DATA, from_counts, needs_data, one
from tests.stats.test_published import CENSUS_POST

AUDIT = "audit t.csv --label label --group group --prediction flag"


def flat(text):
    return " ".join(text.split())


@needs_data
def test_compas(cli):
    line = "audit --label two_year_recid --score decile_score --threshold 5 --group race --group sex --flag-is harm"
    status, out, _ = cli(line, DATA / "compas.csv", "--json", "a.json")
    assert status == 0
    assert out.startswith("Of 42 gaps measured for this model")
    assert out.index("REAL GAPS") < out.index("CANNOT TELL YET")
    assert max(map(cell_len, out.splitlines())) <= 100
    for phrase in ("base rates 39.4% vs 51.4%", "worse off: African-American", "family of 42 tests", "One seed"):
        assert phrase in flat(out)
    gaps = json.loads(Path("a.json").read_text())["gaps"]
    assert [g["verdict"] for g in gaps if (g["group"], g["metric"]) == ("Caucasian", "fpr")] == ["gap"]


def test_the_demo_shows_one_of_each_verdict_and_can_be_repeated(cli):
    status, out, _ = cli("demo --out d")
    assert status == 0
    assert "SIMULATED" in out
    result = realgap.demo()
    verdicts = dict(result.gaps.select("group", "verdict").rows())
    assert verdicts == {"South": "gap", "East": "equivalent", "Island": "inconclusive"}
    assert one(result.gaps, group="Island")["estimate"] < one(result.gaps, group="South")["estimate"]
    line = "audit d/simulated-predictions.csv --label outcome --group region --score seed_* --threshold 0.5"
    assert cli(line + " --metric tpr --json a.json")[0] == 0
    assert json.loads(Path("a.json").read_text())["gaps"] == result.gaps.to_dicts()


def test_an_interval_lost_to_the_correction_is_explained(cli):
    from_counts(**CENSUS_POST).write_csv("t.csv")
    assert "excludes 0 (p = 0.013 alone), but does not survive the correction for 12 tests" in flat(cli(AUDIT)[1])


def test_exit_statuses(cli):
    from_counts(a=(0, 0, 40, 60), b=(0, 0, 80, 10)).write_csv("t.csv")
    assert cli(AUDIT)[0] == 0
    assert cli(AUDIT + " --metric tpr --fail-on gap --json a.json")[0] == 3
    assert json.loads(Path("a.json").read_text())["gate"]["passed"] is False
    for bad in ("--fail-on gap", "--group rase", "--bins age=x", "--threshold high", "--json t.csv", "--json t.csv/x"):
        status, out, errors = cli(f"{AUDIT} {bad}")
        assert (status, out) == (2, "")
        assert "Error" in errors
    assert Path("t.csv").read_text().startswith("group,label,flag")


def test_group_names_stay_text(cli):
    names = ["[red]x[/red]", "<script>", "\x1b[2Jgone", "汉族" * 40, ":smile:", "long " * 40 + "end"]
    from_counts(**dict.fromkeys(names, (9, 9, 9, 9))).write_csv("t.csv")
    out = cli(AUDIT)[1]
    assert all(name in out for name in ("[red]x[/red]", "<script>", "[2Jgone", "汉族汉族", ":smile:"))
    assert "\x1b" not in out
    assert r"\x1b[31m" in cli(AUDIT, "--metric", "\x1b[31m")[2]
    assert max(map(cell_len, out.splitlines())) <= 100


def test_a_full_disk_leaves_the_old_result_whole(cli, monkeypatch):
    from_counts(a=(9, 9, 9, 9), b=(9, 9, 9, 9)).write_csv("t.csv")
    cli(AUDIT + " --metric tpr --json a.json")
    old = Path("a.json").read_text()

    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    status, _, errors = cli(AUDIT + " --json a.json")
    assert status == 2
    assert "No space left" in errors
    assert Path("a.json").read_text() == old
    assert sorted(path.name for path in Path().iterdir()) == ["a.json", "t.csv"]


def test_plan_equals_its_python_twin(cli):
    status, out, _ = cli("plan --gap 0.05 --rows 5000 --prevalence 0.13 --share 0.09 --json p.json")
    twin = realgap.plan(gap=0.05, rows=5000, prevalence=0.13, share=0.09)
    assert (status, out) == (0, f"{twin}\n")
    assert json.loads(Path("p.json").read_text()) == twin.to_dict()


@pytest.mark.parametrize("command", ["", *(each.__name__ for each in COMMANDS)])
def test_every_help_has_an_example(cli, command):
    assert f"Example: realgap {command}" in flat(cli(f"{command} --help")[1])


def test_importing_loads_nothing_heavy():
    heavy = "numba", "pandas", "matplotlib", "sklearn", "torch"
    code = f"import sys, realgap.cli; print([m for m in {heavy} if m in sys.modules])"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "[]\n"


@pytest.mark.parametrize("option", ["--json out/a.json", "--html out/a.html", "--tables out", "--figures out"])
@pytest.mark.parametrize(
    ("failure", "status"), [(KeyboardInterrupt, 130), (PermissionError(13, "Permission denied"), 2)]
)
def test_ctrl_c_or_an_unwritable_folder_leaves_nothing_half_written(
    cli, tmp_path, monkeypatch, option, failure, status
):
    def fail(_):
        raise failure

    (tmp_path / "t.csv").write_text("y,g,p\n" + "0,a,0\n1,a,1\n1,b,0\n0,b,1\n" * 30)
    monkeypatch.setattr("os.fsync", fail)
    assert cli(f"audit t.csv --label y --group g --prediction p {option}")[0] == status
    assert list((tmp_path / "out").iterdir()) == []


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="there is no /dev/full")
def test_a_full_disk_under_standard_output_gets_a_message():
    with Path("/dev/full").open("w") as full:
        line = [sys.executable, "-m", "realgap", "plan", "--gap", "0.1", "--share", "0.2", "--prevalence", "0.3"]
        done = subprocess.run(line, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr) == (2, "Error: No space left on device.\n")
