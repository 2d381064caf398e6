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
