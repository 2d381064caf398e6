"""models.html: fitted models side by side."""

from itertools import cycle
from pathlib import Path

from mmm.formatting import percent, ratio
from mmm.model_comparison.comparing import ModelComparison
from mmm.model_comparison.decisions import LIKELY
from mmm.output import csv_files, write_files
from mmm.reporting.pages import (
    Block,
    Chart,
    Column,
    Findings,
    Lead,
    Page,
    Section,
    Series,
    Table,
    intervals,
    lines,
)
from mmm.reporting.pages.break_even import break_even_rule
from mmm.reporting.palette import BLUE, CATEGORIES, INK
from mmm.results.estimate import Estimate
from mmm.results.lines import CHANNEL

_MOST_DRAWN, _MOST_COLUMNS = 6, 12


def save_comparison(comparison: ModelComparison, folder: str | Path) -> Path | None:
    """Write its tables and page. Returns where earlier ones went, if anywhere."""
    files = csv_files(comparison.tables()) | {"models.html": models_page(comparison).html()}
    return write_files(folder, "compare-models", files)


def models_page(comparison: ModelComparison) -> Page:
    brief, table, terms = comparison.brief, comparison.models, comparison.terms
    peers = [entry.name for entry in comparison.entries if not entry.difference]
    checks = [
        Column("Model", table["model"]),
        Column("Failed", table["failed"]),
        Column("To review", table["to_review"]),
        Column("Fit (R²)", table["r_squared"], percent),
    ]
    note = (
        f"{terms.meaning} A decision holds when every model gives it a chance of at least {LIKELY:.0%}. "
        f"“Budget” compares a channel's next unit of spend with the other channels'. {terms.break_even_note}"
    )
    note += f" These are the first {_MOST_COLUMNS} models; model_channels.csv has all." * (
        len(peers) > _MOST_COLUMNS
    )
    shares = Series("", *Estimate.from_columns(table, "media_share"), color=BLUE)
    share_chart = intervals(
        "Paid media's share", table["model"], [shares], format=percent, note="With 90% intervals."
    )
    blocks: list[Block] = [
        Lead(brief.verdict),
        " ".join(brief.notes),
        Table(brief.columns, "The models", "An error is the sum of the misses, over the actual total."),
        Findings(brief.findings),
        Section(
            "Which decisions hold in all of them?",
            [
                Table(comparison.channel_columns(_MOST_COLUMNS), "Channel by channel", note.strip()),
                _returns_chart(comparison, peers),
            ],
            "Decisions",
        )
        if len(peers) > 1
        else None,
        Section("How they predict", [_predictions(comparison, peers)], "Predictions")
        if len(comparison.held_out.periods[peers[0]])
        else None,
        Section("Share and health", [share_chart, Table(checks, "Health checks")], "Health"),
    ]
    return Page("Models side by side", f"{terms.target}, {brief.title}", blocks)


def _returns_chart(comparison: ModelComparison, names: list[str]) -> Chart:
    terms, rows = comparison.terms, comparison.channels
    rows = rows[(rows["level"] == CHANNEL) & rows["model"].isin(names[:_MOST_DRAWN])]
    channels = rows["channel"][rows["spend"] > 0].drop_duplicates()
    series = [
        Series(str(name), *terms.columns(own.set_index("channel").reindex(channels)))
        for name, own in rows.groupby("model", sort=False)
    ]
    note = "With 90% intervals." + f" These are the first {_MOST_DRAWN} models." * (len(names) > _MOST_DRAWN)
    title = f"{terms.measure} in each model"
    return intervals(
        title, channels, series, format=ratio, note=note, rule=break_even_rule(terms), log=terms.is_cost
    )


def _predictions(comparison: ModelComparison, names: list[str]) -> Chart:
    periods = comparison.held_out.periods
    series = [
        Series(name, periods[name]["predicted"], color=color)
        for name, color in zip(names[:_MOST_DRAWN], cycle(CATEGORIES))
    ]
    first = periods[names[0]]
    note = f"Each {comparison.terms.period}'s {comparison.terms.target}, given its actual spend and controls."
    return lines(
        "Held-out predictions",
        first.index.to_series(),
        [*series, Series("Actual", first["actual"], color=INK)],
        zero=False,
        note=note,
    )
