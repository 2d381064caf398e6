"""Error and intervals on simulated businesses. A figure in brackets is the stored reference's."""

from functools import partial

import pandas as pd

from benchmarks.cases import Case, simulated_case
from benchmarks.methods import estimates
from benchmarks.peers.stored import PEERS, peer_estimates
from benchmarks.scoring import recovery_row, summarise_recovery
from benchmarks.yardstick import Fit, Row, measure, print_summary, seeds_of, yardstick_parser
from mmm.simulation import BUSINESS_KINDS, KINDS, TIDY_KINDS


def score_case(case: Case, fit: Fit, *, with_lift_tests: bool = False) -> Row:
    answer = fit(case.config, case.data, case.lift_tests if with_lift_tests else None)
    return recovery_row(case, estimates(answer["channels"])) | {"cpu": answer["cpu_seconds"]}


def main() -> None:
    parser = yardstick_parser(__doc__, seeds=3)
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=BUSINESS_KINDS, metavar="KIND")
    parser.add_argument(
        "--tidy", dest="kinds", action="store_const", const=TIDY_KINDS, help="the other kinds"
    )
    parser.add_argument("--lift-tests", action="store_true", help="give each market its two tests")
    options = parser.parse_args()
    cases = [simulated_case(kind, seed) for kind in options.kinds for seed in seeds_of(options)]
    lift = options.lift_tests
    name = "businesses_lift" if lift else "businesses"
    rows = measure(name, cases, partial(score_case, with_lift_tests=lift), options)
    peers = [
        {"method": peer, "case": case.name, **recovery_row(case, found), "cpu": answer["cpu_seconds"]}
        for peer in PEERS
        for case, found, answer in peer_estimates(peer, cases, with_lift_tests=lift)
    ]
    print_summary(pd.concat([rows, pd.DataFrame(peers)], ignore_index=True), summarise_recovery)


if __name__ == "__main__":
    main()
