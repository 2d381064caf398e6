"""Kernels can be debugged, and their cache can't break a run or serve stale code."""

import importlib.util
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import plain_formulas as plain
import pytest
from small_markets import TRUE_ROI, market, settings

import mmm
from mmm.transforms.layout import NO_PROFILES, Layout
from mmm.transforms.response import carry_over, respond

STEPS = """
from mmm.kernels.compiler import step

@step
def element(values, index):
    return values[index]
"""
KERNELS = """
from mmm.kernels.compiler import kernel
from toy_steps import element

@kernel
def doubled(values, index):
    return 2 * element(values, index)
"""


@pytest.fixture
def toy(tmp_path, monkeypatch):
    """Loads a small kernel afresh, as a new process would."""
    (tmp_path / "toy_steps.py").write_text(STEPS)
    (tmp_path / "toy_kernels.py").write_text(KERNELS)

    def load():
        for name in ("toy_steps", "toy_kernels"):
            spec = importlib.util.spec_from_file_location(name, tmp_path / f"{name}.py")
            monkeypatch.setitem(sys.modules, name, importlib.util.module_from_spec(spec))
            spec.loader.exec_module(sys.modules[name])
        return sys.modules["toy_kernels"].doubled

    return load


def python(script, folder, **environment):
    paths = os.pathsep.join([str(Path(mmm.__file__).parents[1]), str(folder)])
    environment = os.environ | environment | {"PYTHONPATH": paths}
    return subprocess.run(
        [sys.executable, "-c", script], cwd=folder, env=environment, capture_output=True, text=True
    )


@pytest.mark.parametrize("kept", [0, 0.5], ids=["emptied", "cut short"])
@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"], ids=["index", "data"])
def test_a_damaged_cache_file_heals(toy, pattern, kept):
    first, values = toy(), np.arange(3.0)
    assert first(values, 2) == 4
    (file,) = Path(first.compiled.stats.cache_path).glob(pattern)
    file.write_bytes(file.read_bytes()[: int(kept * file.stat().st_size)])
    assert toy()(values, 2) == 4
    later = toy()
    assert later(values, 2) == 4
    assert later.compiled.stats.cache_hits and not later.compiled.stats.cache_misses


def test_a_change_to_a_steps_file_reaches_the_cached_kernel(toy, tmp_path):
    assert toy()(np.arange(3.0), 2) == 4
    (tmp_path / "toy_steps.py").write_text(STEPS.replace("values[index]", "values[index] + 1"))
    changed = python("import numpy, toy_kernels; print(toy_kernels.doubled(numpy.arange(3.0), 2))", tmp_path)
    assert changed.stdout.strip() == "6.0", changed.stderr


def test_a_saved_kernel_loads_without_what_compiling_needs_and_can_still_compile(toy, tmp_path):
    assert toy()(np.arange(3.0), 2) == 4
    script = """
import sys, numpy, toy_kernels
for values in (numpy.arange(3.0), numpy.arange(3)):
    print(toy_kernels.doubled(values, 2), "numba.np.linalg" in sys.modules)
"""
    done = python(script, tmp_path)
    assert done.stdout.splitlines() == ["4.0 False", "4 True"], done.stderr


def test_bounds_checks_catch_an_index_out_of_range_inside_a_step(toy, tmp_path):
    script = "import numpy, toy_kernels; toy_kernels.doubled(numpy.arange(9.0)[:3], 3)"
    done = python(script, tmp_path, NUMBA_BOUNDSCHECK="1")
    assert done.stderr.splitlines()[-1].startswith("IndexError")


@pytest.mark.parametrize("kind", ["geometric", "weibull_cdf", "weibull_pdf"])
def test_steps_can_be_called_from_python(kind):
    media, (weights, stock, response) = np.random.default_rng(0).random(30), np.empty((3, 30))
    stages, shape = Layout(kind, "hill").stages, np.array(plain.shape_of(kind, 0.7, 4, 1.5, 2))
    carry_over(stages, shape, weights, media, stock)
    respond(stages, shape, NO_PROFILES, 0, stock, response)
    expected = plain.hill(plain.adstock(media, plain.lag_weights(kind, 0.7, 4, 30)), 1.5, 2)
    np.testing.assert_allclose(response, expected, rtol=1e-9)


def test_a_small_run_works_without_the_compiler(tmp_path):
    table = market(rows=40)
    config = settings(
        controls={"price": {"sign": "negative"}},
        baseline={"season": False},
        search={"iterations": 10},
        consensus={"sweeps": 100, "draws": 50},
    )
    table.to_csv(tmp_path / "data.csv", index=False)
    config["data"] = config["data"] | {"path": "data.csv"}
    script = (
        f"import mmm; print(mmm.run({config!r}).channels[['roi', 'pareto_roi']].to_json(orient='values'))"
    )
    done = python(script, tmp_path, NUMBA_DISABLE_JIT="1")
    assert done.returncode == 0, done.stderr
    roi, pareto_roi = np.transpose(json.loads(done.stdout))
    np.testing.assert_allclose(roi, list(TRUE_ROI.values()), rtol=0.3)
    compiled = mmm.run(config | {"data": settings()["data"]}, table)
    np.testing.assert_allclose(pareto_roi, compiled.channels["pareto_roi"], rtol=1e-6)
