"""What the yardsticks share: their options, fitting with any checkout, and the stored reference."""

import argparse
import json
import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

from benchmarks.seed_sets import FIRST_REPORT_SEED

CHECKOUT = Path(__file__).resolve().parents[1]
RESULTS = CHECKOUT / "benchmarks" / "results"
QUICK = {"search": {"iterations": 40, "trials": 1, "polish": False}}

Fit = Callable[..., dict[str, Any]]
Row = dict[str, Any]


def yardstick_parser(description: str | None, *, seeds: int) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--held-out", action="store_true", help="the cases for reporting; never tune on them")
    parser.add_argument("--seeds", type=int, default=seeds, metavar="N", help=f"of each kind ({seeds})")
    parser.add_argument("--quick", action="store_true", help="shrink the search to a token")
    parser.add_argument("--code", type=Path, default=CHECKOUT, help="fit with the mmm in this checkout")
    parser.add_argument("--model", help="score this model, such as pareto, and not the headline")
    parser.add_argument("--set", type=yaml.safe_load, default={}, metavar="YAML", help="sections of config")
    parser.add_argument("--out", type=Path, help="a folder for CSV files of every case's figures")
    parser.add_argument("--store", action="store_true", help="make these figures the cases' reference")
    parser.add_argument("--stored", action="store_true", help="print the reference without fitting")
    return parser


def seeds_of(options: argparse.Namespace) -> range:
    if not 0 < options.seeds <= FIRST_REPORT_SEED:
        raise SystemExit(f"--seeds is {options.seeds}. Give a number from 1 to {FIRST_REPORT_SEED}.")
    first = FIRST_REPORT_SEED if options.held_out else 0
    return range(first, first + options.seeds)


@contextmanager
def fitting(options: argparse.Namespace) -> Iterator[Fit]:
    """A function that fits on one core of another process, and returns `benchmarks.fitter`'s answer."""
    if not (options.code / "mmm" / "__init__.py").exists():
        raise SystemExit(f"--code is {options.code}, which has no mmm package. Give a checkout's root.")
    settings = (QUICK if options.quick else {}) | options.set
    command = [sys.executable, "-P", str(CHECKOUT / "benchmarks" / "fitter.py")]
    environment = os.environ | {"PYTHONPATH": str(options.code.resolve())}
    with subprocess.Popen(command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as fitter:

        def fit(
            config: dict[str, Any],
            data: pd.DataFrame,
            lift_tests: pd.DataFrame | None = None,
            forecast: pd.DataFrame | None = None,
            allocate: dict[str, Any] | None = None,
        ) -> dict[str, Any]:
            config = config | {name: _merged(config.get(name), new) for name, new in settings.items()}
            inputs = {"config": config, "data": data, "lift_tests": lift_tests, "model": options.model}
            pickle.dump(inputs | {"forecast": forecast, "allocate": allocate}, fitter.stdin)
            fitter.stdin.flush()
            try:
                return pickle.load(fitter.stdout)
            except EOFError:
                raise SystemExit("The fit failed, with the error above.") from None

        yield fit


def measure(
    name: str, cases: Iterable[Any], score: Callable[[Any, Fit], Row], options: argparse.Namespace
) -> pd.DataFrame:
    """Print a line for each case, and return their rows as method `mmm`, with the reference's for them.

    A case has a `name`, and a `fingerprint` by which a stale reference is known.
    """
    path = RESULTS / f"{name}.json"
    reference, rows = read_rows(path), []
    with fitting(options) as fit:
        for case in cases:
            labels = {"case": case.name, "fingerprint": case.fingerprint}
            before = reference.get(case.name)
            if before and before["fingerprint"] != case.fingerprint:
                print(f"{case.name} has changed since its reference was stored.", file=sys.stderr)
                before = None
            row = before if options.stored else labels | score(case, fit)
            if row:
                print(_line(row, None if options.stored else before), flush=True)
            if before:
                rows.append(before | {"method": "reference"})
            if not options.stored:
                rows.append(row | {"method": "mmm"})
                if options.store:
                    store_row(path, case.name, row)
    if not rows:
        raise SystemExit("None of these cases is here. Third-party ones are read from ../shared.")
    table = pd.DataFrame(rows)
    if options.out:
        options.out.mkdir(parents=True, exist_ok=True)
        table.to_csv(options.out / f"{name}.csv", index=False)
    return table


def print_summary(
    rows: pd.DataFrame, summarise: Callable[[pd.DataFrame], pd.DataFrame], title: str = ""
) -> None:
    """Figures over different cases can't be compared, so methods are shown on the cases they share."""
    methods = sorted(set(rows["method"]), key=lambda method: (method != "mmm", method != "reference", method))
    of = {method: rows[rows["method"] == method] for method in methods}
    first = of[methods[0]]
    for method, own in of.items():
        own = own[own["case"].isin(first["case"])]
        shown = {method: own}
        if len(own) < len(first):
            shown[f"{methods[0]}, on the same cases"] = first[first["case"].isin(own["case"])]
        for label, table in shown.items():
            print(f"\n== {title}{label}\n{summarise(table).round(3).to_string(na_rep='-')}")


def read_rows(path: Path) -> dict[str, Row]:
    return json.loads(path.read_text()) if path.exists() else {}


def store_row(path: Path, name: str, row: Row) -> None:
    rounded = json.loads(json.dumps(row), parse_float=lambda text: float(f"{float(text):.6g}"))
    lines = [
        f"{json.dumps(key)}: {json.dumps(each)}" for key, each in (read_rows(path) | {name: rounded}).items()
    ]
    path.write_text("{\n" + ",\n".join(sorted(lines)) + "\n}\n")


def _merged(section: Any, new: Any) -> Any:
    return section | new if isinstance(section, dict) and isinstance(new, dict) else new


def _line(row: Row, before: Row | None) -> str:
    """The reference's figure follows each of a case's own, in brackets."""
    parts = [f"{row['case']:<32}"]
    for key, value in row.items():
        if isinstance(value, int | float) and key != "weight":
            was = f" ({before[key]:.3g})" if before and key in before else ""
            parts.append(f"{key} {value:.3g}{was}")
    return "  ".join(parts)
