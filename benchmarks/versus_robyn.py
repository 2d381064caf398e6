"""Time `mmm run` on Robyn's demo beside robynpy, and on a simulated market beside PyMC-Marketing."""

import argparse
import json
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import yaml

from benchmarks import versus_robyn_demo as demo
from benchmarks.cases import simulated_case
from benchmarks.peers.run import write_job
from benchmarks.seed_sets import FIRST_REPORT_SEED
from benchmarks.speed_measure import CHECKOUT, MMM, RESULTS, against, markdown, measure, store

DEMO = CHECKOUT.parent / "shared" / "reference" / "robyn" / "demo"
PARTS = ("runs", "first-run", "front", "scoring")
ROBYNS_BUDGET = {"iterations": 2000, "trials": 5}
_CLOCKS = ("wall", "cpu")


def main(arguments: Sequence[str] | None = None) -> None:
    options = _options(arguments)
    results: dict[str, Any] = {}
    with TemporaryDirectory() as name:
        for part, figures in _measure_all(options, Path(name)):
            print(f"{part}: {figures}", file=sys.stderr)
            results[part] = figures
            store(options.out, results)
    print(report(results))


def report(results: dict[str, Any]) -> str:
    runs = results.get("runs", {}) | results.get("first-run", {})
    rows = [
        [name, f"{run['seconds']:.2f}", f"{run['cpu_seconds']:.2f}", f"{run['peak_mb']:.0f}"]
        for name, run in runs.items()
    ]
    if robynpy := results.get("robynpy"):
        name = f"robynpy {robynpy['version']}, 2000 x 5, scaled from {robynpy['iterations']:,} candidates"
        rows.append([name, *(f"{_robynpy_seconds(robynpy, clock):.0f}" for clock in _CLOCKS), "-"])
    if pymc := results.get("pymc"):
        ours, theirs = pymc["mmm"], pymc["pymc_marketing"]
        rows.append([f"{pymc['market']}, default", *(f"{figure:.1f}" for figure in ours.values())])
        name = f"{pymc['market']}, PyMC-Marketing {pymc['its_fit']['version']}"
        rows.append([name, *(f"{figure:.1f}" for figure in theirs.values())])
        rows.append([f"{name}, its fit alone", *(pymc["its_fit"][f"{c}_seconds"] for c in _CLOCKS), "-"])
    times = markdown("Whole commands", ["Run", "Seconds", "CPU seconds", "Peak MB"], rows)
    return f"{times}\n{markdown('Targets', ['', 'Measured', 'Target', ''], _verdicts(results))}"


def _options(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--robynpy", type=Path, metavar="PYTHON", help="its interpreter; see peers/README.md")
    parser.add_argument("--pymc", type=Path, metavar="PYTHON", help="PyMC-Marketing's interpreter")
    parser.add_argument("--parts", nargs="*", choices=PARTS, default=PARTS, help="which of ours to measure")
    parser.add_argument("--repeats", type=int, default=3, help="of each warm command; the median is kept")
    parser.add_argument("--seeds", type=int, default=5, help="searches for the hypervolume")
    parser.add_argument("--robynpy-iterations", type=int, default=2000, help="in its one timed trial")
    parser.add_argument("--demo", type=Path, default=DEMO, help="the folder of Robyn's demo")
    parser.add_argument("--out", type=Path, default=RESULTS / "versus_robyn.json")
    options = parser.parse_args(arguments)
    if not (options.demo / "settings.json").exists():
        parser.error(f"{options.demo} has no settings.json; name the demo's folder with --demo")
    return options


def _measure_all(options: argparse.Namespace, scratch: Path) -> Iterator[tuple[str, Any]]:
    robyns, own = demo.with_robyns_columns(options.demo, scratch), demo.with_own_baseline(options.demo)
    _time_run(own, scratch, 1)  # compiles the kernels and the bytecode
    if "runs" in options.parts:
        cases = {
            f"{columns}, {budget}": settings | {"search": search}
            for budget, search in (("default", {}), ("2000 x 5", ROBYNS_BUDGET))
            for columns, settings in (("Robyn's columns", robyns), ("Our baseline", own))
        }
        yield "runs", {name: _time_run(case, scratch, options.repeats) for name, case in cases.items()}
    if "first-run" in options.parts:
        empty = dict.fromkeys(("NUMBA_CACHE_DIR", "XDG_CACHE_HOME"), str(scratch / "caches"))
        yield "first-run", {"Our baseline, default, empty caches": _time_run(own, scratch, 1, **empty)}
    if "front" in options.parts:
        seeds = range(FIRST_REPORT_SEED, FIRST_REPORT_SEED + options.seeds)
        yield "front", {seed: round(demo.hypervolume_ratio(robyns, seed, options.demo), 4) for seed in seeds}
    if "scoring" in options.parts:
        yield "scoring", {kind: round(demo.scoring_microseconds(robyns, kind), 2) for kind in demo.ADSTOCKS}
    if options.robynpy:
        yield "robynpy", _time_robynpy(options)
    if options.pymc:
        yield "pymc", _time_pymc(options, scratch)


def _time_run(settings: dict[str, Any], scratch: Path, repeats: int, **environment: str) -> dict[str, float]:
    (scratch / "config.yaml").write_text(yaml.safe_dump(settings, sort_keys=False))
    command = [*MMM, "run", scratch / "config.yaml", "--out", scratch / "out"]
    return measure(command, repeats=repeats, **environment)._asdict()


def _time_robynpy(options: argparse.Namespace) -> dict[str, Any]:
    command = [options.robynpy.absolute(), "-m", "benchmarks.peers.robynpy_demo"]
    command += ["--demo", options.demo.absolute(), "--iterations", str(options.robynpy_iterations)]
    done = subprocess.run(command, cwd=CHECKOUT, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"robynpy failed: {done.stderr[-2000:]}")
    return json.loads(done.stdout)


def _time_pymc(options: argparse.Namespace, scratch: Path) -> dict[str, Any]:
    case = simulated_case("plain", FIRST_REPORT_SEED)
    case.data.to_csv(scratch / case.config["data"]["path"], index=False)
    write_job(scratch, case)
    command = [options.pymc.absolute(), "-m", "benchmarks.peers.fit_pymc_marketing", scratch]
    measure(command)  # it too keeps compiled code
    theirs = measure(command, repeats=options.repeats)
    last_fit = json.loads((scratch / "answer.json").read_text())
    del last_fit["channels"]
    market = f"Simulated {len(case.data)} weeks x {len(case.truth)}"
    return {
        "market": market,
        "pymc_marketing": theirs._asdict(),
        "its_fit": last_fit,
        "mmm": _time_run(case.config, scratch, options.repeats),
    }


def _robynpy_seconds(robynpy: dict[str, Any], clock: str) -> float:
    """Its set-up and search alone, on one core: no imports, Pareto fronts, clusters or report."""
    candidates = ROBYNS_BUDGET["iterations"] * ROBYNS_BUDGET["trials"]
    training = robynpy[f"training_{clock}_seconds"] * candidates / robynpy["iterations"]
    return robynpy[f"setup_{clock}_seconds"] + training


def _verdicts(results: dict[str, Any]) -> Iterator[list[str]]:
    runs = results.get("runs", {})
    for name, run in runs.items() if "robynpy" in results else ():
        faster = _robynpy_seconds(results["robynpy"], "wall") / run["seconds"]
        yield [
            f"{name}: times faster than robynpy",
            *against(faster, 120 if "default" in name else 50, "{:.0f}"),
        ]
    if pymc := results.get("pymc"):
        faster = pymc["pymc_marketing"]["seconds"] / pymc["mmm"]["seconds"]
        yield ["Times faster than PyMC-Marketing, both whole commands", *against(faster, 6, "{:.1f}")]
        faster = pymc["its_fit"]["wall_seconds"] / pymc["mmm"]["seconds"]
        yield ["The same, against its fit alone, without imports", f"{faster:.1f}", "", ""]
    if ratios := list(results.get("front", {}).values()):
        span = f"{min(ratios):.3f} to {max(ratios):.3f}"
        name = f"Hypervolume over Robyn's: median of {len(ratios)} seeds ({span})"
        yield [name, *against(median(ratios), 1.15, "{:.3f}")]
    for kind, microseconds in results.get("scoring", {}).items():
        target = 20 if kind == "geometric" else 3 * min(20, results["scoring"]["geometric"])
        yield [f"Scoring one candidate, {kind}", *against(microseconds, target, "{:.1f} us", at_most=True)]
    for run in results.get("first-run", {}).values():
        yield ["First run, compiling included", *against(run["seconds"], 20, "{:.1f} s", at_most=True)]
        yield [
            "Peak memory of a process, first run",
            *against(run["peak_mb"], 500, "{:.0f} MB", at_most=True),
        ]
    if runs:
        peak = max(run["peak_mb"] for run in runs.values())
        yield ["Peak memory of a process, warm", *against(peak, 500, "{:.0f} MB", at_most=True)]


if __name__ == "__main__":
    main()
