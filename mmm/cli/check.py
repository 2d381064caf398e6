"""`mmm check`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mmm.formatting import counted, in_full, listed, percent

if TYPE_CHECKING:
    from mmm.dataset import LiftTest
    from mmm.onboarding import DataCheck


def command(
    config: Annotated[Path, typer.Argument(help="The YAML config.")],
    data: Annotated[Path | None, typer.Option(help="A table to read in place of data.path.")] = None,
    lift_tests: Annotated[Path | None, typer.Option(help="A table to read in place of lift_tests.")] = None,
) -> None:
    """Show what a config reads and what will limit the model, without fitting."""
    from mmm.onboarding import check
    from mmm.reporting.terminal import print_findings, print_table, say

    checked = check(config, data, lift_tests)
    for line in _overview(checked):
        say(line)
    print_table(_channel_columns(checked))
    if tests := checked.dataset.lift_tests:
        print_table(_lift_columns(tests), "Lift tests")
    print_findings(checked.findings)
    print_table(_reconciliation_columns(checked), "Reconciliation")
    for row in checked.reconciliation.to_dict("records"):
        if row["reason"]:
            say(f"Dropped from {row['file']}, {row['column']}: {row['reason']}.")
    say("\nReady to run.", "bold")


def _overview(checked: "DataCheck") -> list[str]:
    dataset = checked.dataset
    dates, period = dataset.calendar.dates, dataset.calendar.period_name
    window = dates[dataset.window]
    controls = [
        name
        if values.dtype.kind == "f"
        else f"{name} ({counted(len(set(values[dataset.in_window])), 'label')})"
        for name, values in dataset.controls.items()
    ]
    lines = {
        "Data": f"{dates[0]} to {dates[-1]}, {counted(len(dates), period)}",
        "Window": f"{window[0]} to {window[-1]}, {counted(int(dataset.fitted.sum()), 'row')} to fit",
        "Markets": f"{len(dataset.markets)}: {listed(dataset.markets)}" if dataset.is_panel else "",
        "Target": f"{checked.config.data.target}, {in_full(checked.target_total)} in the window",
        "Controls": listed(controls, 12),
    }
    return [f"{label:<9}{text}" for label, text in lines.items() if text]


def _channel_columns(checked: "DataCheck") -> dict[str, list[str]]:
    table = checked.channels
    columns = {
        "Channel": list(table["channel"]),
        "Spend": [in_full(value) for value in table["spend"]],
        "Share": [percent(value) for value in table["spend_share"]],
        f"Active {checked.dataset.calendar.period_name}s": [
            f"{count:,}" for count in table["active_periods"]
        ],
    }
    if table["volume"].notna().any():
        columns["Exposure"] = [in_full(value) for value in table["volume"]]
    return columns


def _lift_columns(tests: "tuple[LiftTest, ...]") -> dict[str, list[str]]:
    return {
        "Channel": [
            "+".join(test.channels) + (f" in {', '.join(test.markets)}" if test.markets else "")
            for test in tests
        ],
        "Start": [str(test.start) for test in tests],
        "End": [str(test.end) for test in tests],
        "Lift": [in_full(test.lift) for test in tests],
        "Error": [in_full(test.error) for test in tests],
        "Scope": [test.scope for test in tests],
    }


def _reconciliation_columns(checked: "DataCheck") -> dict[str, list[str]]:
    table = checked.reconciliation
    names = {name.title(): list(table[name]) for name in ("file", "column")}
    return names | {name.title(): list(map(in_full, table[name])) for name in ("total", "used", "dropped")}
