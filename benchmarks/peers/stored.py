"""The peers' stored answers: a JSON file for each peer, with an entry for each market."""

import sys
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from benchmarks.cases import Case, fingerprint
from benchmarks.scoring import Estimate
from benchmarks.yardstick import RESULTS, read_rows

PEERS = ("pymc_marketing", "meridian")


def answers_path(peer: str, *, with_lift_tests: bool) -> Path:
    return RESULTS / f"{peer}{'_lift' if with_lift_tests else ''}.json"


def peer_estimates(
    peer: str, cases: Iterable[Case], *, with_lift_tests: bool
) -> Iterator[tuple[Case, dict[str, Estimate], dict[str, Any]]]:
    """Each case that the peer has answered, with its estimates and its whole answer."""
    answers = read_rows(answers_path(peer, with_lift_tests=with_lift_tests))
    for case in cases:
        answer = answers.get(case.name)
        if answer is None:
            continue
        if answer["fingerprint"] != fingerprint(case.data, case.lift_tests if with_lift_tests else None):
            raise ValueError(f"{case.name} has changed since {peer} was run on it: see benchmarks/peers.")
        if "failure" in answer:
            print(f"{peer} is not scored on {case.name}: {answer['failure']}.", file=sys.stderr)
            continue
        yield case, as_estimates(answer["channels"]), answer


def as_estimates(stored: Mapping[str, Mapping[str, float]]) -> dict[str, Estimate]:
    return {channel: Estimate(**values) for channel, values in stored.items()}
