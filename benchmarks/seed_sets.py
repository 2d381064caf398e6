"""Which simulated markets may be tuned on, and which are kept for reporting. Each is a (kind, seed)."""

from mmm.simulation import BUSINESS_KINDS, TIDY_KINDS

FIRST_REPORT_SEED = 1000


def tuning_markets(per_kind: int = 4) -> list[tuple[str, int]]:
    """Choose priors and defaults on these alone."""
    if per_kind > FIRST_REPORT_SEED:
        raise ValueError(f"Seeds from {FIRST_REPORT_SEED} are for reporting, not for tuning.")
    return [(kind, seed) for seed in range(per_kind) for kind in TIDY_KINDS]


def report_markets(per_kind: int = 5) -> list[tuple[str, int]]:
    """Published figures come from these. A choice made by looking at them spoils them."""
    return [(kind, FIRST_REPORT_SEED + offset) for offset in range(per_kind) for kind in TIDY_KINDS]


def peer_markets() -> list[tuple[str, int]]:
    """The report markets that the slow Bayesian peers are run on."""
    return report_markets(per_kind=1)


def peer_businesses() -> list[tuple[str, int]]:
    return [(kind, FIRST_REPORT_SEED + offset) for offset in range(2) for kind in BUSINESS_KINDS]
