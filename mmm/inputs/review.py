"""What in the data will limit the model."""

from mmm.config import Config
from mmm.dataset import Dataset, Finding


def review(dataset: Dataset, config: Config) -> tuple[Finding, ...]:
    """Findings about the data, the gravest first."""
    idle = [name for name, ran in zip(dataset.channels, dataset.active.any(axis=0), strict=True) if not ran]
    return tuple(Finding("review", "Idle channel", f"{name} is zero throughout the window.") for name in idle)
