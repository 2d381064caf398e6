"""The layers of the package, as pyproject.toml states them."""

import subprocess
import sys
from pathlib import Path

import pytest
from importlinter.cli import lint_imports

PROJECT = Path(__file__).resolve().parents[1]


def test_imports_run_one_way(monkeypatch):
    monkeypatch.chdir(PROJECT)
    assert lint_imports(config_filename="pyproject.toml", no_cache=True) == 0


def _loaded_by(code: str) -> set[str]:
    script = f"import sys; {code}; print(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", script], text=True).split())


def test_the_contract_has_no_exemption():
    assert "ignored_imports" not in (PROJECT / "pyproject.toml").read_text()


def test_the_list_of_commands_loads_nothing_heavy():
    loaded = _loaded_by("from mmm.cli.app import build_app; build_app()")
    assert "mmm.cli.run" in loaded
    assert not loaded & {"numpy", "pandas", "numba", "pydantic", "scipy", "joblib"}


@pytest.mark.parametrize("page", ["explanation", "model_comparison"])
def test_the_quick_answers_load_neither_the_readers_nor_the_report(page):
    loaded = _loaded_by(f"import mmm.reporting.pages.{page}")
    assert not loaded & {"mmm.inputs", "mmm.reporting.pages.run", "scipy"}


def test_a_first_run_in_a_script_without_a_main_guard_leaves_the_process_as_it_was(tmp_path):
    (tmp_path / "script.py").write_text(
        """
import pickle, random, signal, sys, numpy as np, mmm

def state():
    return pickle.dumps(np.random.get_state()), random.getstate(), signal.getsignal(2)

print("started")
market, before = mmm.simulate("plain", 0, periods=60, channels=2), state()
for optimizer in ("TwoPointsDE", "DSproba"):
    quick = {"search": {"iterations": 40, "trials": 2, "optimizer": optimizer}, "consensus": {"sweeps": 100}}
    with mmm.compute(workers=2):
        mmm.run(market.config | quick, market.data)
assert state() == before
assert all(sys.modules[name].__file__ for name in ("scipy.stats", "scipy.signal", "bayes_opt"))
"""
    )
    done = subprocess.run([sys.executable, tmp_path / "script.py"], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("started\n", "")
