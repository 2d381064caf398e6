"""Time every feature, as a whole command and from Python, on simulated markets of several sizes."""

import argparse
import json
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.speed_inputs import FEATURES, INPUTS
from benchmarks.speed_measure import CHECKOUT, MMM, RESULTS, CommandFailed, against, markdown, measure, store
from benchmarks.speed_session import CONSENSUS_STAGE

WAYS = ("command", "python")
Timings = dict[str, dict[str, dict[str, Any]]]
"""By way, then feature."""

_NEEDS_NO_RUN = ("help", "init", "check")
# (larger input, smaller input, what grows, the most that the time may)
_SCALINGS = (
    ("1560-days-x6", "156x6", "10 times the rows", 5),
    ("156x40", "156x8", "5 times the channels", 5),
    ("32x156x8", "8x156x8", "4 times the markets", 4),
)
# (input, feature, the most seconds for the whole command)
_TIME_LIMITS = (
    ("104x3", "help", 0.3),
    ("156x40", "allocate", 5),
    ("156x40", "forecast", 5),
    ("8x156x8", "run", 20),
    ("50x208x30", "run", 300),
)
_PANEL_MB = 2000


def main(arguments: Sequence[str] | None = None) -> None:
    options = _options(arguments)
    results: dict[str, Timings] = {}
    with TemporaryDirectory() as scratch:
        # Compiles the kernels and the bytecode.
        measure([*MMM, "run", CHECKOUT / "configs" / "demo.yaml", "--out", Path(scratch) / "warm-up"])
        for name in options.inputs:
            folder = Path(scratch) / name
            INPUTS[name].write(folder)
            wanted = options.features or INPUTS[name].features or ("run",)
            features = [feature for feature in FEATURES if feature in wanted]
            results[name] = _time_input(folder, features, options.ways, options.repeats)
            store(options.out, {"inputs": results})
    print(report(results))
    if failures := [f"{' '.join(key)}: {one['failure']}" for key, one in _each(results) if "failure" in one]:
        sys.exit("\n".join(failures))


def report(results: dict[str, Timings]) -> str:
    return "\n".join(
        [
            _feature_table(results, "command", "Whole commands: seconds (peak MB of a process)"),
            _feature_table(results, "python", "Python calls: seconds (the session's peak MB so far)"),
            _stage_table(results),
            markdown("Targets", ["", "Measured", "Target", ""], _verdicts(results)),
        ]
    )


def _options(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    usual = [name for name, one in INPUTS.items() if one.features]
    parser.add_argument(
        "--inputs", nargs="+", choices=INPUTS, default=usual, help="by default no large panel"
    )
    parser.add_argument("--features", nargs="+", choices=FEATURES, help="by default, some for each input")
    parser.add_argument("--every-feature", action="store_const", const=FEATURES, dest="features")
    parser.add_argument("--ways", nargs="+", choices=WAYS, default=WAYS)
    parser.add_argument("--repeats", type=int, default=1, help="of each command; the median is kept")
    parser.add_argument("--out", type=Path, default=RESULTS / "speed.json")
    return parser.parse_args(arguments)


def _time_input(folder: Path, features: list[str], ways: Sequence[str], repeats: int) -> Timings:
    commands = features if "command" in ways else []
    if "run" not in commands and set(features) - {*_NEEDS_NO_RUN, "run"}:
        measure(_command("run", folder))
    timings: Timings = {way: {} for way in WAYS}
    for feature in commands:
        try:
            timings["command"][feature] = measure(_command(feature, folder), repeats=repeats)._asdict()
        except CommandFailed as error:
            timings["command"][feature] = {"failure": str(error)}
        print(folder.name, feature, timings["command"][feature], file=sys.stderr)
    calls = [
        name for name in features if name != "help" and "failure" not in timings["command"].get(name, {})
    ]
    if "python" in ways and calls:
        try:
            measure([sys.executable, "-m", "benchmarks.speed_session", folder, *calls])
            timings["python"] = json.loads((folder / "session.json").read_text())
        except CommandFailed as error:
            timings["python"] = {name: {"failure": str(error)} for name in calls}
    return timings


def _command(feature: str, folder: Path) -> list[object]:
    config, out = folder / "config.yaml", ["--out", folder / feature]
    arguments = {
        "help": ["--help"],
        "init": ["init", folder / "data.csv"],
        "check": ["check", config],
        "run": ["run", config, *out],
        "refresh": ["refresh", folder / "run", "--data", folder / "newer.csv", *out],
    }
    return [*MMM, *arguments.get(feature, [feature, folder / "run", *out])]


def _each(results: dict[str, Timings]) -> Iterator[tuple[tuple[str, str, str], dict[str, Any]]]:
    for name, timings in results.items():
        for way, by_feature in timings.items():
            for feature, figures in by_feature.items():
                yield (name, way, feature), figures


def _feature_table(results: dict[str, Timings], way: str, title: str) -> str:
    def cell(figures: dict[str, Any] | None) -> str:
        if figures is None:
            return "-"
        return "failed" if "failure" in figures else f"{figures['seconds']:.2f} ({figures['peak_mb']:.0f})"

    features = [name for name in FEATURES if any(name in timings[way] for timings in results.values())]
    rows = [[name, *(cell(timings[way].get(one)) for one in features)] for name, timings in results.items()]
    return markdown(title, ["Input", *features], rows) if features else ""


def _stage_table(results: dict[str, Timings]) -> str:
    """What the command takes beyond the call is imports, loading the kernels, the report and the files."""
    rows = []
    for name, timings in results.items():
        call, command = timings["python"].get("run", {}), timings["command"].get("run", {})
        if "stages" in call and "seconds" in command:
            consensus, search = call["stages"][CONSENSUS_STAGE], call["stages"]["Searching"]
            parts = (
                search,
                consensus,
                call["seconds"] - search - consensus,
                command["seconds"] - call["seconds"],
            )
            rows.append([name, *(f"{part:.2f}" for part in parts), f"{consensus / command['seconds']:.0%}"])
    headings = [
        "Input",
        "Search",
        "Consensus",
        "Reading, tables",
        "Start-up, report, files",
        "Consensus share",
    ]
    return markdown("Where a run's seconds go", headings, rows) if rows else ""


def _verdicts(results: dict[str, Timings]) -> Iterator[list[str]]:
    timed = {key: figures for key, figures in _each(results) if "seconds" in figures}
    for larger, smaller, growth, most in _SCALINGS:
        for way in WAYS:
            if (larger, way, "run") in timed and (smaller, way, "run") in timed:
                ratio = timed[larger, way, "run"]["seconds"] / timed[smaller, way, "run"]["seconds"]
                label = f"{growth}, {way}: {larger} over {smaller}"
                yield [label, *against(ratio, most, "{:.1f} times", at_most=True)]
    for name, feature, most in _TIME_LIMITS:
        if figures := timed.get((name, "command", feature)):
            yield [f"{name}, {feature}", *against(figures["seconds"], most, "{:.2f} s", at_most=True)]
    if figures := timed.get(("50x208x30", "command", "run")):
        yield ["50x208x30, peak memory", *against(figures["peak_mb"], _PANEL_MB, "{:.0f} MB", at_most=True)]


if __name__ == "__main__":
    main()
