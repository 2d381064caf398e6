"""Several configs at once: their folders, their failures, and resuming."""

import shutil
from pathlib import Path

import pytest

import mmm
from mmm import batch
from mmm.errors import InputError, MMMError
from tests.processes import write_config


@pytest.fixture(autouse=True)
def _in_this_process():
    with mmm.compute(workers=1):
        yield


@pytest.fixture
def fits(monkeypatch, small_run):
    """The seeds of the configs that were fitted. Each gets the same finished run, to save time."""
    seeds = []

    def fit(config, dataset):
        seeds.append(config.search.seed)
        return small_run

    monkeypatch.setattr(batch, "fit", fit)
    monkeypatch.setattr("mmm.saving.Report.html", lambda _: "page")
    return seeds


@pytest.fixture
def configs(tmp_path, quick_config):
    """Seeds 0 and 1, each with its own data and lift tests."""
    paths = []
    for seed, name in enumerate(("de", "fr")):
        (tmp_path / name).mkdir()
        shutil.copy(quick_config.data.path, tmp_path / name / "data.csv")
        shutil.copy(quick_config.lift_tests, tmp_path / name / "lift.csv")
        config = quick_config.changed(data={"path": "data.csv"}, lift_tests="lift.csv", search={"seed": seed})
        paths.append(write_config(config, tmp_path / name / "config.yaml"))
    return paths


def statuses(result):
    return [job.status for job in result.jobs]


def edit(path: Path, old: str, new: str) -> None:
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))


def test_jobs_in_processes_equal_single_runs_and_outlast_a_failure(configs, tmp_path, quick_config):
    failing = write_config(quick_config.changed(search={"optimizer": "NoSuchThing"}), tmp_path / "late.yaml")
    with mmm.compute(workers=2):
        result = mmm.run_batch([failing, configs[0], tmp_path / "absent.yaml", configs[1]], tmp_path / "out")
    assert statuses(result) == ["failed", "fitted", "failed", "fitted"]
    assert "NoSuchThing" in result.failed[0].error
    assert "no such file" in result.failed[1].error
    assert sorted(path.name for path in (tmp_path / "out").glob("[!.]*/")) == ["de-config", "fr-config"]
    for job in result.jobs[1::2]:
        assert mmm.load(job.folder).channels.equals(mmm.run(job.config).channels)


def test_a_finished_batch_is_skipped_from_any_folder(configs, tmp_path, fits, monkeypatch):
    first = mmm.run_batch(configs, tmp_path / "out")
    monkeypatch.chdir(tmp_path / "de")
    again = mmm.run_batch(["config.yaml", "../fr/config.yaml"], "../out")
    assert (statuses(first), statuses(again), fits) == (["fitted"] * 2, ["skipped"] * 2, [0, 1])
    assert again.jobs[0].findings == first.jobs[0].findings != ()
    assert list(again.comparison.models["model"]) == ["de-config", "fr-config"]
    assert (tmp_path / "out/models.csv").exists() and not (tmp_path / "out/earlier").exists()


def second_row_edited(path: Path, column: str) -> None:
    header, *rows = (line.split(",") for line in path.read_text().splitlines())
    rows[1][header.index(column)] = str(float(rows[1][header.index(column)]) + 1)
    path.write_text("\n".join(",".join(row) for row in (header, *rows)))


@pytest.mark.parametrize(
    "change",
    [
        lambda root: edit(root / "fr/config.yaml", "iterations: 120", "iterations: 121"),
        lambda root: second_row_edited(root / "fr/data.csv", "tv"),
        lambda root: second_row_edited(root / "fr/lift.csv", "lift"),
        lambda root: (root / "out/fr-config/model.json").unlink(),
        lambda root: (root / "out/fr-config/channels.csv").write_text("channel,spe"),
    ],
    ids=["config", "data", "lift tests", "missing result", "cut result"],
)
def test_only_the_job_that_changed_runs_again(change, configs, tmp_path, fits):
    mmm.run_batch(configs, tmp_path / "out")
    change(tmp_path)
    assert statuses(mmm.run_batch(configs, tmp_path / "out")) == ["skipped", "fitted"]
    assert fits == [0, 1, 1]


def test_another_headline_or_a_single_run_in_between_is_not_skipped(configs, tmp_path, fits, small_run):
    job = mmm.run_batch(configs[:1], tmp_path / "out").jobs[0]
    small_run.save(job.folder)
    assert statuses(mmm.run_batch(configs[:1], tmp_path / "out")) == ["fitted"]
    assert statuses(mmm.run_batch(configs[:1], tmp_path / "out", model="pareto")) == ["fitted"]
    assert mmm.load(job.folder).headline == "pareto"


def test_a_stopped_batch_resumes(configs, tmp_path, fits):
    def stop_halfway(stage, done):
        if done == 0.5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        mmm.run_batch(configs, tmp_path / "out", progress=stop_halfway)
    assert statuses(mmm.run_batch(configs, tmp_path / "out")) == ["skipped", "fitted"]
    assert fits == [0, 1]


def test_a_failure_says_that_its_folder_is_out_of_date(configs, tmp_path, fits):
    mmm.run_batch(configs, tmp_path / "out")
    edit(configs[0], "target: revenue", "target: sales")
    (failed,) = mmm.run_batch(configs, tmp_path / "out").failed
    assert "from an earlier run" in failed.error


def test_a_bug_in_one_job_keeps_its_traceback_and_spares_the_others(configs, tmp_path, fits, monkeypatch):
    fit = batch.fit
    monkeypatch.setattr(batch, "fit", lambda config, data: 1 / config.search.seed and fit(config, data))
    result = mmm.run_batch(configs, tmp_path / "out")
    assert statuses(result) == ["failed", "fitted"]
    assert result.failed[0].error.startswith("Traceback")


def test_when_the_workers_fail_the_finished_jobs_are_kept(configs, tmp_path, fits, monkeypatch):
    def one_job_then_death(function, jobs, **_):
        yield function(next(iter(jobs)))
        raise MMMError("A worker was killed")

    monkeypatch.setattr(batch, "parallel_map", one_job_then_death)
    result = mmm.run_batch(configs, tmp_path / "out")
    assert [(job.status, job.error) for job in result.jobs] == [
        ("fitted", None),
        ("failed", "A worker was killed"),
    ]


@pytest.mark.parametrize(
    ("paths", "names"),
    [
        (["a.yaml", "x/b.yaml"], ["a", "b"]),
        (["de/q/c.yaml", "fr/q/c.yaml", "it/r/c.yaml"], ["de-q-c", "fr-q-c", "r-c"]),
        (["x/Brand.yaml", "y/brand.yaml"], ["x-Brand", "y-brand"]),
        (["a.yaml", "a.yml", "a-1.yaml"], ["a-2", "a-3", "a-1"]),
        (["a.yaml", "x/../a.yaml"], ["a"]),
    ],
)
def test_every_config_gets_a_subfolder_of_its_own(paths, names, tmp_path):
    jobs = mmm.run_batch([tmp_path / path for path in paths], tmp_path / "out").jobs
    assert [job.folder for job in jobs] == [tmp_path / "out" / name for name in names]


def test_a_candidates_id_is_refused_before_any_fit(configs, tmp_path, fits):
    with pytest.raises(InputError, match="consensus or pareto"):
        mmm.run_batch(configs, tmp_path / "out", model="t1-5")
    assert fits == []
