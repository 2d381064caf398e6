"""Marketing mix modelling: what each channel returned, how sure that is, and where the budget should go.

Names load on first use, so that `mmm --help` doesn't wait for pandas and numba.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from mmm.version import __version__ as __version__

_HOMES = {
    "Config": "mmm.config",
    "InputError": "mmm.errors",
    "MMMError": "mmm.errors",
    "Model": "mmm.model",
    "Run": "mmm.api",
    "compute": "mmm.parallel",
    "allocate": "mmm.followups",
    "compare": "mmm.followups",
    "curves": "mmm.planning.returns",
    "explain": "mmm.followups",
    "compare_models": "mmm.followups",
    "forecast": "mmm.followups",
    "refresh": "mmm.followups",
    "roi": "mmm.planning.returns",
    "diagnose": "mmm.followups",
    "suggest_test": "mmm.followups",
    "design_test": "mmm.followups",
    "read_test": "mmm.followups",
    "validate": "mmm.followups",
    "check": "mmm.onboarding",
    "import_robyn": "mmm.api",
    "init": "mmm.onboarding",
    "load": "mmm.api",
    "report": "mmm.reporting.pages.run",
    "run": "mmm.api",
    "run_batch": "mmm.batch",
    "simulate": "mmm.simulation",
}
__all__ = list(_HOMES)

if TYPE_CHECKING:
    from mmm.api import Run as Run
    from mmm.api import import_robyn as import_robyn
    from mmm.api import load as load
    from mmm.api import run as run
    from mmm.batch import run_batch as run_batch
    from mmm.config import Config as Config
    from mmm.errors import InputError as InputError
    from mmm.errors import MMMError as MMMError
    from mmm.followups import allocate as allocate
    from mmm.followups import compare as compare
    from mmm.followups import compare_models as compare_models
    from mmm.followups import design_test as design_test
    from mmm.followups import diagnose as diagnose
    from mmm.followups import explain as explain
    from mmm.followups import forecast as forecast
    from mmm.followups import read_test as read_test
    from mmm.followups import refresh as refresh
    from mmm.followups import suggest_test as suggest_test
    from mmm.followups import validate as validate
    from mmm.model import Model as Model
    from mmm.onboarding import check as check
    from mmm.onboarding import init as init
    from mmm.parallel import compute as compute
    from mmm.planning.returns import curves as curves
    from mmm.planning.returns import roi as roi
    from mmm.reporting.pages.run import report as report
    from mmm.simulation import simulate as simulate


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'mmm' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
