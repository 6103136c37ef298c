"""Results do not depend on who trains: this process, several, or a Dask cluster on loopback."""

import os
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from distributed import Client
from threadpoolctl import threadpool_info

import realgap
from realgap import RealgapError
from tests.helpers import codes
from tests.sweep import recipes
from tests.sweep.recipes import scores, sweep


def test_the_number_of_workers_changes_nothing(tmp_path):
    assert np.array_equal(scores(sweep(tmp_path / "a", "mlp", jobs=2)), scores(sweep(tmp_path / "b", "mlp", jobs=1)))


def test_each_training_keeps_to_one_thread(tmp_path):
    def threads(shuffle_seed, init_seed, data):
        most = max(pool["num_threads"] for pool in threadpool_info())
        return [np.full(len(part), most) for part in (data.validation, data.test)]

    assert scores(sweep(tmp_path, threads)).max() == 1


def test_a_model_that_always_dies_is_a_clear_error(tmp_path):
    with pytest.raises(RealgapError, match="Every seed tried has failed, the first with its process exiting"):
        sweep(tmp_path, lambda a, b: os._exit(1), 2, jobs=2)


@pytest.fixture
def cluster(tmp_path):
    """A real scheduler and two workers, each a process. No worker is restarted."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    address, quiet = (
        f"tcp://127.0.0.1:{port}",
        ["--no-dashboard", "--dashboard-address", "127.0.0.1:0", "--host", "127.0.0.1"],
    )
    path = os.pathsep.join([str(Path(__file__).parents[2]), str(Path(realgap.__file__).parents[1])])
    env = os.environ | {"PYTHONPATH": path, "DEATH_MARK": str(tmp_path / "died")}
    env["DASK_TEMPORARY_DIRECTORY"] = str(tmp_path)
    commands = [["scheduler", "--port", str(port)], *[["worker", address, "--nthreads", "1", "--no-nanny"]] * 2]
    processes = [
        subprocess.Popen([sys.executable, "-m", "dask", *command, *quiet], env=env, stderr=subprocess.DEVNULL)
        for command in commands
    ]
    try:
        with Client(address, timeout=60, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=60)
            yield client
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_dask_survives_the_loss_of_a_worker(tmp_path, cluster):
    run = sweep(tmp_path / "dask", recipes.kills_a_worker, 12, scheduler=cluster.scheduler.address)
    assert (tmp_path / "died").exists()
    assert len(cluster.nthreads()) == 1
    assert codes(run) == []
    assert np.array_equal(scores(run), scores(sweep(tmp_path / "here", recipes.noisy, 12)))

    crashed = sweep(tmp_path / "crash", recipes.crashes, 6, scheduler=cluster)
    assert np.array_equal(scores(crashed), scores(run)[[0, 1, 3, 4, 5]])
    assert len(cluster.nthreads()) == 1


def test_a_scheduler_that_is_not_there(tmp_path):
    import dask

    with socket.socket() as closed, dask.config.set({"distributed.comm.timeouts.connect": "0.3s"}):
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(RealgapError, match="Cannot reach"):
            sweep(tmp_path, scheduler=f"tcp://127.0.0.1:{closed.getsockname()[1]}")
