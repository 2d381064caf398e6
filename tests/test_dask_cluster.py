"""A real Dask scheduler and two worker processes, all on 127.0.0.1. The last tests kill them, in turn."""

import json
import os
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import pytest

import mmm
from mmm import dask_cluster
from mmm.errors import InputError, MMMError
from mmm.parallel import parallel_map
from mmm.results import model_text
from tests.processes import posix_only, wait_until, write_config

distributed = pytest.importorskip("distributed")
psutil = pytest.importorskip("psutil")
pytestmark = posix_only

# Without a host Dask would find its address by opening a socket toward a public one. Even with the
# dashboard off it serves health checks, by default on every interface.
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@dataclass
class Cluster:
    address: str
    client: object
    processes: dict[str, subprocess.Popen]
    private_folder: Path
    """No process of the cluster can open anything here."""

    def jobs_by_worker(self) -> list[int]:
        return list(self.client.run(lambda dask_worker: dask_worker.state.executed_count).values())


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    home, private = tmp_path_factory.mktemp("dask"), tmp_path_factory.mktemp("caller")
    with ExitStack() as stack:

        def start(name, *arguments):
            node = [sys.executable, Path(__file__).with_name("dask_node.py"), private, *arguments, *LOOPBACK]
            log = stack.enter_context((home / f"{name}.log").open("w"))
            environment = os.environ | {"DASK_TEMPORARY_DIRECTORY": str(home)}
            process = stack.enter_context(
                subprocess.Popen(node, cwd=home, env=environment, stdout=log, stderr=log)
            )
            stack.callback(process.kill)
            return process

        contact = home / "scheduler.json"
        processes = {"scheduler": start("scheduler", "scheduler", "--port", "0", "--scheduler-file", contact)}
        wait_until(lambda: contact.exists() and contact.read_text().endswith("}"))
        address = json.loads(contact.read_text())["address"]
        assert address.startswith("tcp://127.0.0.1:")
        for name in ("first", "second"):
            processes[name] = start(name, "worker", address, "--name", name, "--nthreads", "1", "--no-nanny")
        client = stack.enter_context(distributed.Client(address, set_as_default=False))
        client.wait_for_workers(2, timeout=120)
        yield Cluster(address, client, processes, private)


@pytest.fixture(scope="module")
def config(quick_config):
    return quick_config.changed(search={"trials": 4}, consensus={"chains": 4})


@pytest.fixture(scope="module")
def local_run(config):
    with mmm.compute(workers=1):
        return mmm.run(config)


@pytest.fixture
def no_local_work(local_run, monkeypatch):
    """Workers import their own copies of these, so only the cluster can run a trial or a chain."""
    monkeypatch.setattr("mmm.search.scoring.Scorer.errors", None)
    monkeypatch.setattr("mmm.consensus.chains.deepcopy", None)  # a chain can start, but not advance


def test_the_cluster_listens_only_on_loopback(cluster):
    for process in cluster.processes.values():
        assert {one.laddr.ip for one in psutil.Process(process.pid).net_connections()} == {"127.0.0.1"}


def test_trials_and_chains_give_the_local_numbers(cluster, config, local_run, no_local_work):
    before = cluster.jobs_by_worker()
    with mmm.compute(scheduler=cluster.address):
        run = mmm.run(config)
    assert model_text(run) == model_text(local_run)
    assert run.candidates.equals(local_run.candidates)
    done = [now - then for now, then in zip(cluster.jobs_by_worker(), before, strict=True)]
    assert sum(done) >= 8
    assert min(done) > 0


def test_a_batch_needs_no_shared_disk(cluster, config, local_run, no_local_work):
    folder = cluster.private_folder
    (folder / "data.csv").write_bytes(config.data.path.read_bytes())
    private = config.changed(data={"path": folder / "data.csv"})
    unknown = private.changed(search={"optimizer": "NoSuchThing"})
    paths = [write_config(private, folder / "good.yaml"), write_config(unknown, folder / "bad.yaml")]
    with mmm.compute(scheduler=cluster.address):
        good, bad = mmm.run_batch(paths, folder / "out").jobs
        with pytest.raises(RuntimeError, match="caller's disk"):
            list(parallel_map(Path.read_bytes, [folder / "data.csv"]))
    assert mmm.load(good.folder).channels.equals(local_run.channels)
    assert (bad.status, bad.error[:17]) == ("failed", "search.optimizer:")


def test_a_nested_call_runs_on_its_jobs_worker(cluster):
    def inner_processes(_):
        return {os.getpid(), *parallel_map(lambda _: os.getpid(), range(3), python_seconds=1e6)}

    with mmm.compute(scheduler=cluster.address):
        results = list(parallel_map(inner_processes, range(6)))
    assert len(results) == 6
    assert all(found in ({cluster.processes[name].pid} for name in ("first", "second")) for found in results)


def test_workers_with_another_version_are_refused(cluster, monkeypatch):
    monkeypatch.setattr(dask_cluster, "__version__", "99.0")
    with pytest.raises(InputError, match=r"Install mmm 99\.0"), mmm.compute(scheduler=cluster.address):
        pass


def test_a_worker_killed_midway_changes_nothing(cluster, config, local_run, no_local_work):
    def die_in_the_next_chain():
        from mmm.consensus import chains

        chains.run_sweeps = lambda *_: os.kill(os.getpid(), signal.SIGKILL)

    names = cluster.client.run(lambda dask_worker: dask_worker.name)
    cluster.client.run(die_in_the_next_chain, workers=[at for at, name in names.items() if name == "first"])
    with mmm.compute(scheduler=cluster.address):
        run = mmm.run(config)
    assert cluster.processes["first"].wait(10) == -signal.SIGKILL
    assert model_text(run) == model_text(local_run)


def test_a_scheduler_that_dies_is_a_plain_error(cluster):
    scheduler = cluster.processes["scheduler"].pid

    def kill_the_scheduler(_):
        os.kill(scheduler, signal.SIGKILL)

    with pytest.raises(MMMError, match="stopped answering"), mmm.compute(scheduler=cluster.address):
        list(parallel_map(kill_the_scheduler, [0]))


def test_an_address_where_nothing_answers_is_refused(monkeypatch):
    monkeypatch.setattr(dask_cluster, "_CONNECT_SECONDS", 0.3)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        with pytest.raises(InputError, match="No Dask scheduler answers"), mmm.compute(scheduler=address):
            pass
