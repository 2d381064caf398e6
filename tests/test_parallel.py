"""The one parallel call on local cores."""

import os
import signal
import threading
import time
from importlib import import_module

import pytest

import mmm
from mmm import parallel, pipeline
from mmm.errors import InputError, MMMError
from mmm.parallel import compute, parallel_map, side_by_side
from mmm.results import model_text
from mmm.side_process import meanwhile
from tests import small_markets
from tests.processes import posix_only

LONG = 1e6


def test_threads_and_processes_give_the_numbers_of_one_worker(quick_config, monkeypatch):
    with compute(workers=1):
        alone = mmm.run(quick_config)
    with compute(workers=2):
        in_threads = mmm.run(quick_config)
        monkeypatch.setattr(parallel, "_WORTH_A_PROCESS_SECONDS", 0)
        monkeypatch.setattr("mmm.search.scoring.Scorer.errors", None)  # so no trial can run in this process
        in_processes = mmm.run(quick_config)
    for run in (in_threads, in_processes):
        assert model_text(run) == model_text(alone)
        assert run.candidates.equals(alone.candidates)


def test_results_come_in_order_or_as_they_finish():
    release = threading.Event()

    def first_waits(job):
        assert job == "second" or release.wait(30)
        return job

    with compute(workers=2):
        finished = parallel_map(first_waits, ["first", "second"], ordered=False)
        assert next(finished) == "second"
        release.set()
        assert list(finished) == ["first"]
        assert list(parallel_map(lambda pause: time.sleep(pause) or pause, [0.1, 0, 0.01])) == [0.1, 0, 0.01]


@pytest.mark.parametrize("workers", [1, 2, 3])
def test_no_more_jobs_run_at_once_than_there_are_workers(workers):
    running, counts = set(), []

    def count(job):
        running.add(job)
        time.sleep(0.03)
        counts.append(len(running))
        running.remove(job)

    def nested(outer):
        list(parallel_map(count, [(outer, inner) for inner in range(3)]))

    with compute(workers=workers):
        list(parallel_map(nested, range(4)))
    assert len(counts) == 12
    assert max(counts) == workers


def test_a_nested_call_stays_in_its_jobs_process():
    def inner_processes(_):
        return {os.getpid(), *parallel_map(lambda _: os.getpid(), range(3), python_seconds=LONG)}

    with compute(workers=2):
        for processes in parallel_map(inner_processes, range(2), python_seconds=LONG):
            assert len(processes) == 1
            assert os.getpid() not in processes


@pytest.mark.parametrize("python_seconds", [None, 0, LONG])
def test_a_jobs_error_reaches_the_caller_whole(python_seconds):
    def refuse(_):
        raise InputError("one", "two")

    with compute(workers=2), pytest.raises(InputError) as raised:
        list(parallel_map(refuse, range(2), python_seconds=python_seconds))
    assert raised.value.problems == ("one", "two")


@posix_only
def test_a_killed_worker_is_a_plain_error():
    with compute(workers=2), pytest.raises(MMMError, match="fewer workers"):
        list(parallel_map(lambda _: os.kill(os.getpid(), signal.SIGKILL), range(2), python_seconds=LONG))


@pytest.mark.parametrize(
    ("options", "message"),
    [({"workers": 0}, "too few"), ({"workers": 2, "scheduler": "tcp://127.0.0.1:8786"}, "only one")],
)
def test_impossible_settings_are_refused(options, message):
    with pytest.raises(InputError, match=message), compute(**options):
        pass


def test_work_done_meanwhile_is_in_another_process_and_over_when_the_block_ends(tmp_path, monkeypatch):
    mark = tmp_path / "mark"
    (tmp_path / "marking.py").write_text(
        f"import os, pathlib\ndef leave(): pathlib.Path({str(mark)!r}).write_text(str(os.getpid()))"
    )
    monkeypatch.syspath_prepend(tmp_path)
    with meanwhile(import_module("marking").leave):
        pass
    assert int(mark.read_text()) != os.getpid()


def test_two_stages_overlap_and_report_in_order_from_the_calling_thread():
    meeting, heard = threading.Barrier(2, timeout=30), []

    def stage(name):
        def work(progress):
            progress(name, 0)
            meeting.wait()
            progress(name, 1)
            return name

        return work

    def hear(*report):
        heard.append((*report, threading.current_thread() is threading.main_thread()))

    with compute(workers=2):
        assert side_by_side(stage("a"), stage("b"), hear) == ("a", "b")
    assert heard == [("a", 0, True), ("a", 1, True), ("b", 0, True), ("b", 1, True)]


def test_when_the_first_stage_is_interrupted_the_second_stops():
    stopped = threading.Event()

    def interrupted(_):
        raise KeyboardInterrupt

    def endless(progress):
        try:
            while True:
                progress("b", 0)
                time.sleep(0.01)
        finally:
            stopped.set()

    with compute(workers=2), pytest.raises(KeyboardInterrupt):
        side_by_side(interrupted, endless, print)
    assert stopped.wait(30)


def test_the_search_shares_no_cache_with_the_chains_that_run_beside_it(monkeypatch):
    """A cache that grew while the search was pickled for its workers would end the run."""
    given, search = [], pipeline.search

    def noting(structure, *others, **options):
        given.append(structure)
        return search(structure, *others, **options)

    monkeypatch.setattr(pipeline, "search", noting)
    run = small_markets.fit(small_markets.market())
    assert given[0] is not run.structure and given[0].dataset is not run.dataset
    assert run.search.models.structure is run.structure is run.consensus.model.structure
