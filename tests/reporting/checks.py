"""What holds for any run's report: its charts give its tables' figures, and its planner the commands'."""

import re

import numpy as np
import pandas as pd
import pytest

import mmm
from mmm.results.parameter_columns import overall
from tests.browser import IS_FIREFOX

ROUNDED = {"rel": 0.0051, "abs": 0.0051, "nan_ok": True}
CHECKED = (
    "ROI",
    "CPA",
    "Marginal",
    "Carryover",
    "Spend against",
    "From the base",
    "Actual and",
    "What the channels",
)


def number(text):
    """A figure as a reader takes it."""
    special = {"-": float("nan"), "no limit": float("inf")}
    if text in special:
        return special[text]
    size = {"k": 1e3, "M": 1e6, "B": 1e9, "%": 0.01}.get(text[-1], 1)
    return float(text.rstrip("kMB%").replace(",", "")) * size


def figures_in(line):
    """Of a tooltip's line, such as `Actual: 1.2 (0.9 to 1.6)`."""
    return [number(part) for part in re.split(r" \(| to |, ", line.rpartition(": ")[2].rstrip(")"))[:3]]


def assert_charts_show_the_tables(seen, run, market=None):
    """A panel's first chart of the fit is the chosen `market`'s. Curves are checked if they were drawn."""

    def tips(start):
        return [
            tip.split("\n")
            for tip in next(own for title, own in seen.tips.items() if title.startswith(start))
        ]

    table, periods = run.channels.set_index("channel"), run.contributions
    funded = table[table["spend"] > 0]
    at_once = overall(run.parameters).query("parameter == 'share_at_once'").set_index("channel")
    measure = "cpa" if "cpa" in table else "roi"
    marginal = table[["marginal_roi", "marginal_roi_low", "marginal_roi_high"]]
    with np.errstate(divide="ignore"):
        by_title = {
            measure.upper(): table[[measure, f"{measure}_low", f"{measure}_high"]],
            "Marginal": 1 / marginal.iloc[:, [0, 2, 1]] if measure == "cpa" else marginal,
            "Carryover": 1 - at_once[["value"]],
        }
    for start, columns in by_title.items():
        assert sorted(name for name, _ in tips(start)) == sorted(funded.index)
        for name, line in tips(start):
            exact = columns.loc[name].tolist()
            assert figures_in(line) == pytest.approx(exact if run.consensus else exact[:1], **ROUNDED), start
    for name, *lines in tips("Spend against effect"):
        shares = table.loc[name, ["spend_share", "effect_share"]].tolist()
        assert [figures_in(line)[0] for line in lines] == pytest.approx(shares, **ROUNDED)
    steps = {
        name: number(line.split(",")[0]) for name, line in tips("From the baseline") if name in table.index
    }
    assert steps and steps == pytest.approx(table["contribution"][list(steps)].to_dict(), **ROUNDED)

    for start, names in (
        ("Actual and", {"Actual": "actual", "Modelled": "predicted"}),
        ("What the channels", {}),
    ):
        names = names or {name: name for name in funded.index}
        starts = pd.to_datetime([day for day, *_ in tips(start)])
        rows = periods
        if market and "Actual" in names:
            rows = run.tables()["market_contributions"].query("market == @market")
        means = rows.groupby(starts.searchsorted(rows["date"], "right")).mean(numeric_only=True)
        for (_, *lines), (_, row) in zip(tips(start), means.iterrows(), strict=True):
            shown = {names.get(line.rpartition(": ")[0]): figures_in(line)[0] for line in lines}
            shown.pop(None, None)
            assert shown and shown == pytest.approx(row[list(shown)].to_dict(), **ROUNDED)

    if not any(title.startswith("Response curves") for title in seen.tips):
        return
    dots = [
        lines for lines in tips("Response curves") if len(lines) == 3 and not lines[0].startswith("Spend")
    ]
    drawn = np.array([[figures_in(line)[0] for line in lines[1:]] for lines in dots])
    exact = funded.sort_values("spend", ascending=False, kind="stable")[["spend", "contribution"]]
    assert drawn.ravel().tolist() == pytest.approx(exact.to_numpy().ravel() / len(periods), **ROUNDED)


def lever(tab, run, name):
    return tab.locator(f"[data-channel='{run.dataset.paid.index(name)}']")


def type_in(field, text):
    field.fill(text)
    field.press("Enter")


def shown(tab, name):
    """A figure above the sliders, and its interval."""
    value, note = (
        tab.text_content(f".planner .figures [data-show={part}]") for part in (name, f"{name}-note")
    )
    ends = note.partition("interval:\n")[2]
    return [number(text) for text in [value, *(ends.split(" to ") if ends else [])]]


def save_plan(tab, path):
    if IS_FIREFOX:  # whose downloads Playwright doesn't see
        tab.evaluate("void (URL.createObjectURL = file => ((window.saved = file), '#planner'))")
        tab.click(".planner [name=save]")
        path.write_text(tab.evaluate("saved.text()"), encoding="utf-8")
    else:
        with tab.expect_download() as saving:
            tab.click(".planner [name=save]")
        saving.value.save_as(path)


def assert_planner_agrees(tab, run, folder, period=0):
    """Moves the controls. `allocate`, held to those budgets, and `forecast`, of the saved plan, agree."""
    tab.select_option(".planner [name=period]", index=period)
    first, second = run.channels.nlargest(2, "contribution")["channel"]
    type_in(tab.locator(".planner [name=margin]"), "40")
    tab.fill(".planner .total [name=slider]", "120")
    lever(tab, run, first).locator("[name=slider]").fill("187")
    lever(tab, run, second).locator("[name=slider]").press("ArrowLeft")
    save_plan(tab, folder / "plan.csv")
    budgets, figures = tab.evaluate("[mmmPlanner.plan(), mmmPlanner.figures()]")

    forecast = mmm.forecast(run, folder / "plan.csv")
    assert list(forecast.channels["spend"]) == pytest.approx(budgets, rel=1e-4)
    # Each simulates its own 1,000 paths, whose quantiles differ by some 3% of the interval.
    ends = list(forecast.total[1:]) if run.consensus else [np.nan] * 2
    assert figures["target"][1:] == pytest.approx(
        ends, rel=0.01, abs=0.08 * (ends[1] - ends[0]) if run.consensus else 0, nan_ok=True
    )
    assert figures["target"][0] == pytest.approx(forecast.total.value, rel=1e-3)

    is_cost = run.config.data.target_type == "conversions"
    dates, margin = f"next {len(forecast.periods)}", 40 if is_cost else 0.4
    cells = mmm.allocate(run, dates=dates, bounds=(1, 1)).markets
    multiples = pd.Series(budgets, run.dataset.paid) / cells.groupby("channel")["spend"].sum()
    assert multiples[[first, second]].tolist() == pytest.approx([1.87, 1.19])
    # Bounds stretch to a channel's limit in proportion, so every market moves alike.
    limits = {name: [f"{each!r}x"] * 2 for name, each in multiples.dropna().items()}
    plan = mmm.allocate(run, dates=dates, bounds=(1, 1), channels=limits, margin=margin).summary
    near = {"rel": 0.01, "abs": 0.002 * abs(plan.gain.value), "nan_ok": True}
    assert figures["gain"] == pytest.approx(list(plan.gain), **near)
    assert figures["profit"] == pytest.approx(list(plan.profit_gain), **near | {"abs": margin * near["abs"]})
    assert figures["roi"] == pytest.approx(plan.planned_roi, rel=0.01)
    assert figures["chance"] == pytest.approx(plan.probability_of_gain, abs=0.021, nan_ok=True)
    for name in ("target", "gain", "profit"):
        assert shown(tab, name) == pytest.approx([one for one in figures[name] if one == one], **ROUNDED)
    assert shown(tab, "roi")[0] == pytest.approx(
        plan.planned_roi ** (-1 if is_cost else 1), rel=0.01, abs=0.0051
    )
