"""The layers of the package, as pyproject.toml states them."""

import subprocess
import sys
from pathlib import Path

from importlinter.cli import lint_imports

PROJECT = Path(__file__).resolve().parents[1]


def test_imports_run_one_way(monkeypatch):
    monkeypatch.chdir(PROJECT)
    assert lint_imports(config_filename="pyproject.toml", no_cache=True) == 0


def _loaded_by(code: str) -> set[str]:
    script = f"import sys; {code}; print(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", script], text=True).split())


def test_the_upward_imports_that_the_contract_allows_are_lazy():
    assert not _loaded_by("import mmm.pipeline") & {"mmm.saving", "mmm.reporting", "mmm.cli"}


def test_the_list_of_commands_loads_nothing_heavy():
    loaded = _loaded_by("from mmm.cli.app import build_app; build_app()")
    assert "mmm.cli.run" in loaded
    assert not loaded & {"numpy", "pandas", "numba", "pydantic", "scipy", "joblib"}


def test_nevergrad_loads_without_its_heavy_extras_and_still_reaches_them():
    script = """
import sys
from mmm.search.light_import import import_nevergrad
nevergrad = import_nevergrad()
assert not {"scipy.stats", "scipy.signal", "bayes_opt", "sklearn"} & set(sys.modules)
optimizer = nevergrad.optimizers.registry["BO"](2, budget=5)
optimizer.minimize(lambda point: float(point @ point))
import scipy.stats
print(optimizer.num_tell, scipy.stats.norm.cdf(0))
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout.split() == ["5", "0.5"], done.stderr
