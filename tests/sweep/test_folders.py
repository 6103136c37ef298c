"""Folders that belong to someone else, or cannot be written to."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from realgap.files import usable_cache
from tests.sweep import recipes
from tests.sweep.recipes import sweep


def test_another_users_folder_gets_private_files(tmp_path, monkeypatch):
    chmod = Path.chmod

    def not_the_owner(path, mode):
        if path == tmp_path:
            raise PermissionError(1, "Operation not permitted")
        chmod(path, mode)

    tmp_path.chmod(0o777)
    monkeypatch.setattr(Path, "chmod", not_the_owner)
    sweep(tmp_path, recipes.noisy)
    assert {path.stat().st_mode & 0o077 for path in tmp_path.rglob("*")} == {0}


@pytest.fixture
def _no_home(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.delenv("REALGAP_CACHE")
    for name in ("HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(tmp_path / "file/home"))


@pytest.mark.usefixtures("_no_home")
def test_only_a_cache_that_was_not_chosen_is_done_without(tmp_path):
    assert usable_cache(None, "acs") is None
    assert usable_cache(tmp_path / "file", "acs") == tmp_path / "file/acs"


@pytest.mark.usefixtures("_no_home")
def test_realgap_works_where_numba_can_keep_nothing():
    env = os.environ | {"NUMBA_CACHE_LOCATOR_CLASSES": "UserWideCacheLocator"}
    audit = "realgap.audit(label=[0, 1, 0, 1], score=[1, 2, 3, 4], groups=[*'aabb'])"
    code = f"import realgap; print({audit}.overall[0, 'estimate'])"
    done = subprocess.run([sys.executable, "-c", code], env=env, capture_output=True, text=True, check=True)
    assert float(done.stdout) == 0.75
