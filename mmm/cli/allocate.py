"""`mmm allocate`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from mmm.cli.options import ModelId, Out, RunFolder
from mmm.errors import InputError, suggest

_PAGE = "allocation.html"
_GOAL, _LIMITS, _TIMING = "Goal", "Limits", "Timing"


def _option(panel: str, metavar: str, text: str, default: str | bool = False) -> Any:
    return typer.Option(metavar=metavar, help=text, show_default=default, rich_help_panel=panel)


def command(
    folder: RunFolder,
    dates: Annotated[
        str | None,
        _option(_GOAL, "DATES", '"next 13", "last 13" or "2025-01-06 to 2025-03-31".', "the window"),
    ] = None,
    budget: Annotated[
        str | None,
        _option(_GOAL, "AMOUNT", "Such as 2.5M, 1.2x or -10%. With another goal, a cap.", "today's"),
    ] = None,
    target_roas: Annotated[float | None, _option(_GOAL, "NUMBER", "The most response at this ROAS.")] = None,
    target_cpa: Annotated[float | None, _option(_GOAL, "NUMBER", "The most conversions at this CPA.")] = None,
    target_response: Annotated[
        str | None, _option(_GOAL, "AMOUNT", "The least spend for this response from paid media.")
    ] = None,
    margin: Annotated[
        float | None, _option(_GOAL, "NUMBER", "The most profit, if a unit of the target earns this much.")
    ] = None,
    cautious: Annotated[
        bool, typer.Option("--cautious", help="Do best in the worst tenth of cases.", rich_help_panel=_GOAL)
    ] = False,
    bold: Annotated[
        bool,
        typer.Option(
            "--bold", help="Take the model at its word, beyond the evidence.", rich_help_panel=_GOAL
        ),
    ] = False,
    bounds: Annotated[
        str | None, _option(_LIMITS, "MIN:MAX", "For every channel, as multiples of today's spend.", "0.5:2")
    ] = None,
    channel: Annotated[
        list[str] | None,
        _option(_LIMITS, "NAME=MIN:MAX", "Such as tv=0.8x:1.2x or tv=:500k. May be repeated."),
    ] = None,
    market: Annotated[
        list[str] | None, _option(_LIMITS, "NAME=MIN:MAX", "The same for a market's total.")
    ] = None,
    lock: Annotated[
        list[str] | None, _option(_LIMITS, "CHANNEL", "Keep today's spend. May be repeated.")
    ] = None,
    pattern: Annotated[
        str | None,
        _option(_TIMING, "HOW", "Spread over the dates as today, even, best, or as in a file.", "today"),
    ] = None,
    per_period: Annotated[
        list[str] | None,
        _option(
            _TIMING, "NAME=FLOOR:CAP", "For each week or other period, such as tv=10k:80k. May be repeated."
        ),
    ] = None,
    min_flight: Annotated[
        list[str] | None,
        _option(_TIMING, "NAME=PERIODS", "The shortest time on air, such as tv=3. May be repeated."),
    ] = None,
    blackout: Annotated[
        list[str] | None,
        _option(_TIMING, "DATES", 'No spend on a date, or on "FIRST to LAST". May be repeated.'),
    ] = None,
    scenarios: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="A YAML file of scenarios to compare; it can limit groups and give prices."
        ),
    ] = None,
    only: Annotated[
        str | None, typer.Option(metavar="NAME", help="Run just this scenario of the file.")
    ] = None,
    model: ModelId = None,
    out: Out = None,
) -> None:
    """Find where the budget should go, what that should gain, and how sure it is."""
    from mmm.cli.writing import write_result
    from mmm.planning.allocation.allocating import allocate
    from mmm.planning.allocation.comparison import compare, read_scenarios
    from mmm.reporting.pages.allocation import allocation_page, comparison_page

    given = {
        "dates": dates,
        "budget": budget,
        "target_roas": target_roas,
        "target_cpa": target_cpa,
        "target_response": target_response,
        "margin": margin,
        "cautious": cautious or None,
        "bounds": bounds and _ends(bounds, "--bounds", "0.5:2"),
        "channels": _limits(channel, "--channel", lock) or None,
        "markets": _limits(market, "--market") or None,
        "pattern": pattern,
        "bold": bold or None,
        "timing": _timing(per_period, min_flight) or None,
        "blackout": blackout or None,
    }
    settings = {name: value for name, value in given.items() if value is not None}
    stated = read_scenarios(scenarios) if scenarios else {}
    if only is not None and only not in stated:
        hint = suggest(only, stated) if stated else "Name its file with --scenarios."
        raise InputError(f'--only: there is no scenario "{only}". {hint}')
    if only is None and len(stated) > 1:
        comparison = compare(folder, stated, model=model, **settings)
        page = {_PAGE: comparison_page(comparison).html()}
        write_result(folder, out, "allocate", comparison.tables(), page, comparison.brief)
        return
    scenario = stated[only] if only else next(iter(stated.values()), None)
    allocation = allocate(folder, scenario, model=model, **settings)
    page = {_PAGE: allocation_page(allocation).html()}
    write_result(folder, out, "allocate", allocation.tables(), page, allocation.brief)


def _limits(texts: list[str] | None, option: str, locked: list[str] | None = None) -> dict[str, Any]:
    limits: dict[str, Any] = dict.fromkeys(locked or (), "locked")
    for text in texts or ():
        name, _, ends = text.rpartition("=")
        if not name or name in limits:
            problem = (
                f'"{name}" has two limits. Keep one'
                if name
                else f'"{text}" names nothing. Write NAME=MIN:MAX'
            )
            raise InputError(f"{option}: {problem}.")
        limits[name] = _ends(ends, option, f"{name}=0.8x:1.2x")
    return limits


def _timing(per_period: list[str] | None, flights: list[str] | None) -> dict[str, Any]:
    ends = _limits(per_period, "--per-period")
    timing = {name: {"floor": floor, "cap": cap} for name, (floor, cap) in ends.items()}
    for text in flights or ():
        name, _, periods = text.rpartition("=")
        if not name:
            raise InputError(f'--min-flight: "{text}" names no channel. Write it like tv=3.')
        timing.setdefault(name, {})["min_flight"] = periods
    return timing


def _ends(text: str, option: str, example: str) -> list[str | None]:
    if text.count(":") != 1:
        raise InputError(
            f'{option}: "{text}" needs a colon between its min and its max. Write it like {example}.'
        )
    return [end or None for end in text.split(":")]
