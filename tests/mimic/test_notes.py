"""Which notes reach the model, and the whole command. All notes here are generated."""

import shutil

import numpy as np
import polars as pl
import pytest

import realgap
from benchmarks.mimic_world import TIME, notes_at, sentences, write_tables
from benchmarks.real_scores import DATA
from realgap.datasets.mimic.files import Folder
from realgap.datasets.mimic.notes import find_notes, read_notes
from realgap.datasets.mimic.stays import select_stays
from tests.helpers import codes, needs_data

WINDOWS = ["first 48 hours", "whole stay", "first note"]


def test_windows_categories_order_and_cleaning(tmp_path):
    write_tables(tmp_path, 5)
    stays = pl.read_csv(tmp_path / "ICUSTAYS.csv").with_columns(LOS=3)
    stays.write_csv(tmp_path / "ICUSTAYS.csv")
    first, second, third = stays[0], stays[1], stays[2]  # the first two are one patient's
    notes = [
        notes_at(first, -1, "before"),
        notes_at(first, 30, 'T 98.6 "warm",\n\n[**Name (NI) 4**] ===== today', "Physician "),
        notes_at(first, 1, "other", "Nursing/other"),
        notes_at(first, 0.5, "[**2150-1-1**]"),
        notes_at(first, 48, "edge", "nursing"),
        notes_at(first, 48.1, "third day"),
        notes_at(first, 72.1, "after"),
        notes_at(first, 2, "mistake", error=1),
        notes_at(first, 2, "summary", "Discharge summary"),
        notes_at(first, 2, "untimed").with_columns(CHARTTIME=pl.lit(None, pl.Datetime)),
        notes_at(first, 2, "elsewhere").with_columns(pl.col("HADM_ID") + 50),
        notes_at(second, 9, "later", "Nursing/other"),
        notes_at(second, 3, "sooner", "Nursing/other"),
        notes_at(third, 60, "late only"),
    ]
    pl.concat(notes).write_csv(tmp_path / "NOTEEVENTS.csv", datetime_format=TIME)
    folder = Folder(tmp_path)
    source = find_notes(folder, 3, WINDOWS), 3, select_stays(folder).stays, WINDOWS
    early, whole, earliest = (
        {stay: tuple(own) for stay, own in each.items()} for each in read_notes(*source, 100).values()
    )
    clean = 'T 98.6 "warm", today'
    assert early == {200_000: ("edge", clean, "other"), 200_001: ("later", "sooner")}
    assert (whole[200_000], whole[200_002]) == (("third day", "edge", clean, "other"), ("late only",))
    assert earliest == {200_000: (clean,), 200_001: ("sooner",)}
    assert tuple(read_notes(*source, 3)["whole stay"][200_000]) == ("third day", "edge")


def test_a_planted_note_gives_the_outcome_away_only_when_asked_to(tmp_path, tiny_encoder):
    folder = write_tables(tmp_path / "mimic", 1500)
    stays = pl.read_csv(folder / "ICUSTAYS.csv").join(pl.read_csv(folder / "ADMISSIONS.csv"), ["SUBJECT_ID", "HADM_ID"])
    stays = stays.unique("SUBJECT_ID", keep="first", maintain_order=True)
    stays.write_csv(folder / "ICUSTAYS.csv")
    outcome = stays["DEATHTIME"].is_null().replace_strict({True: "survived " * 9, False: "died " * 9})
    notes = [notes_at(stays, 5, sentences(np.random.default_rng(0), len(stays))), notes_at(stays, 48.5, outcome)]
    pl.concat(notes).write_csv(folder / "NOTEEVENTS.csv", datetime_format=TIME)
    options = {"task": "ihm", "seeds": 2, "encoder": tiny_encoder, "progress": False}
    honest, leaky = (
        realgap.audit(realgap.mimic(folder, out=tmp_path / str(leak), leaky_notes=leak, **options), metrics="auc")
        for leak in (False, True)
    )
    assert honest.overall["conf_low"].item() < 0.5 < honest.overall["conf_high"].item()
    assert leaky.overall["estimate"].item() > 0.99
    assert "leaky-notes" in set(codes(leaky)) - set(codes(honest))
    assert honest.settings["clustered"]
    assert set(honest.settings["references"]) == {"sex", "ethnicity", "language", "insurance"}


@needs_data
@pytest.mark.parametrize(("release", "task"), [("iii-demo", "all"), ("iii-demo", "first-note"), ("iv-demo", "all")])
def test_the_whole_command_on_the_demos(cli, tmp_path, tiny_encoder, release, task):
    shutil.copytree(DATA / "mimic" / release, tmp_path / "mimic", copy_function=shutil.copyfile)
    line = f"mimic mimic --task {task} --seeds 3 --epochs 10 --encoder {tiny_encoder} --out runs"
    status, _, errors = cli(line)
    assert status == 2
    assert "--cohort-only" in errors

    (file,) = tmp_path.glob("mimic/**/[Ii][Cc][Uu]*.gz")
    stays, rng = pl.read_csv(file), np.random.default_rng(0)
    (tmp_path / "notes").mkdir()
    for name in ("NOTEEVENTS", "radiology", "discharge"):
        notes = pl.concat([notes_at(stays, hours, sentences(rng, len(stays), 25)) for hours in (1, 20, 70)])
        notes.write_csv(f"notes/{name}.csv", datetime_format=TIME)
    status, output, errors = cli(f"{line} --notes notes")
    assert status == 0
    assert "Table A.1" in errors
    assert "Not trained" in output  # 100 patients are too few for the rarer phenotypes
    assert len(list((tmp_path / "runs").iterdir())) > 15
    assert cli("study runs --group sex --group ethnicity --resamples 100")[0] == 0
