"""The run's report, as a browser shows it."""

from dataclasses import replace
from xml.etree import ElementTree

import pandas as pd
import pytest
from openpyxl import load_workbook

import mmm
from mmm.dataset import Finding
from tests.browser import look
from tests.reporting.checks import CHECKED, assert_charts_show_the_tables, assert_planner_agrees, number

TINY = {
    "search": {"iterations": 60, "trials": 1, "polish": False},
    "consensus": {"chains": 2, "sweeps": 100, "draws": 50},
}
HOSTILE = ["</script><b>", "=1+1", "<r>&amp;</r>"]
UNFOLD = 'document.querySelectorAll("#markets details").forEach(one => (one.open = true));'
CHOOSE = """
    const labels = [...document.querySelectorAll("label")];
    const menu = labels.find(label => label.innerText.startsWith("%s")).lastChild;
    menu.selectedIndex = menu.length - 1;
    menu.dispatchEvent(new Event("change"));
    const views = [...menu.closest(".picker").querySelectorAll(".view")].filter(one => one.checkVisibility());
    await mmmCharts.draw(views[0].querySelector(".plot"));
    const tips = mmmCharts.readings(views[0].querySelector(".plot")).map(one => one.text);
    return {chosen: menu.value, shown: views.length, tips};
"""


def assert_shows(rows, table, columns):
    """Each cell, and the range under it, is the table's figure to the digits shown."""
    headings, *body = rows
    assert sorted(row[0] for row in body) == sorted(table["channel"])
    for row in body:
        expected = table.set_index("channel").loc[row[0]]
        for heading, name in columns.items():
            value, *ends = row[headings.index(heading)].split("\n")
            shown = [number(text) for text in [value, *(ends[0].split(" to ") if ends else [])]]
            exact = [expected.get(f"{name}{end}", float("nan")) for end in ("", "_low", "_high")]
            exact = exact[: 1 if pd.isna(exact[1]) else 3]
            assert shown == pytest.approx(exact, rel=0.0051, abs=0.0051, nan_ok=True), (row, name)


def fitted(market, **settings):
    with mmm.compute(1):
        return mmm.run(market.config | TINY | settings, market.data)


@pytest.fixture(scope="module")
def awkward_run():
    """Monthly conversions from a land of decimal commas, with hostile names and a channel that never ran."""
    market = mmm.simulate(seed=4, channels=4, frequency="monthly")
    data = market.data.rename(columns=dict(zip(market.channels, [*HOSTILE, "idle"], strict=True)))
    settings = market.config["data"] | {"target_type": "conversions", "decimal": "comma"}
    with mmm.compute(1):
        config = market.config | TINY | {"data": settings, "media": [*HOSTILE, "idle"]}
        return mmm.run(config, data.assign(idle=0.0, revenue=data["revenue"] / 80))


@pytest.fixture(scope="module")
def seen(open_page, small_run_folder):
    return open_page((small_run_folder / "report.html").read_text(encoding="utf-8"), CHOOSE % "One-pager")


def test_every_chart_draws(seen):
    wanted = [
        "ROI:", "Marginal ROI", "Spend against effect", "How much of each figure", "Response curves",
        "Carryover", "From the baseline", "What the channels added", "Actual and modelled", "Residuals",
        "Lift tests", "The Pareto fronts", "Convergence", "ROI beside the consensus",
    ]  # fmt: skip
    assert [start for start in wanted if not any(title.startswith(start) for title in seen.charts)] == []
    assert min(seen.charts.values()) >= 1
    assert seen.overflow == 0
    assert "<code>" not in seen.text and "nan" not in seen.text.split()


def test_the_figures_are_those_of_the_csv(seen, small_run_folder):
    table = pd.read_csv(small_run_folder / "channels.csv")
    columns = {
        "ROI": "roi",
        "Marginal ROI": "marginal_roi",
        "Spend": "spend",
        "Contribution": "contribution",
        "From data": "data_weight",
    }
    assert_shows(seen.tables["Returns by channel"], table, columns)
    driven, _, spent = seen.text.split("of revenue: ")[1].split()[:3]
    assert [number(driven), number(spent)] == pytest.approx(table[["contribution", "spend"]].sum(), rel=0.005)


def test_the_charts_give_the_tables_figures(seen, small_run, small_run_folder):
    assert_charts_show_the_tables(seen, small_run)
    assert (small_run_folder / "report.html").stat().st_size < 2.5e6
    winners = [tip.split("\n") for tip in seen.tips["The Pareto fronts"] if "winner" in tip]
    front = small_run.search.front.set_index("id")
    assert len(winners) == len(small_run.search.winners)
    for name, error, _ in winners:
        exact = front["nrmse"][name.split()[1].rstrip(",")]
        assert number(error.removeprefix("NRMSE: ")) == pytest.approx(exact, rel=0.0051)


def test_quarters_are_the_sums_of_the_csv(seen, small_run_folder):
    table = pd.read_csv(small_run_folder / "contributions.csv", parse_dates=["date"])
    headings, *rows = seen.tables[""]
    tv = next(row for row in rows if row[0] == "tv")
    quarter = table[table["date"].between("2023-07-01", "2023-09-30")]
    assert number(tv[headings.index("2023 Q3")]) == pytest.approx(quarter["tv"].sum(), rel=0.005)
    assert headings[1] == "2022 Q1*"


def test_the_picker_shows_a_winner_beside_the_consensus(seen, small_run):
    winner = small_run.search.winners[-1]
    assert seen.result["chosen"].endswith(winner) and seen.result["shown"] == 1
    own, consensus = (
        run.channels.set_index("channel")["roi"] for run in (small_run.using(winner), small_run)
    )
    assert len(seen.result["tips"]) == len(own)
    for tip in seen.result["tips"]:
        channel, name, first, _, second = tip.replace(":", "").split()[:5]
        assert name == winner
        expected = [own[channel], consensus[channel]]
        assert [number(first), number(second)] == pytest.approx(expected, rel=0.0051, abs=0.0051)


def test_a_loaded_run_has_the_same_report(small_run_folder):
    assert mmm.report(small_run_folder).html() == (small_run_folder / "report.html").read_text(
        encoding="utf-8"
    )


def test_conversions_and_hostile_names_on_a_phone(visit, awkward_run, tmp_path):
    script = 'return document.querySelectorAll("main script:not([type]), r, b:not(.figures b)").length'
    with visit(mmm.report(awkward_run).html(), width=360) as tab:
        seen = look(tab, script, [*CHECKED, "Response curves"])
        assert_planner_agrees(tab, awkward_run, tmp_path, period=1)
    assert_charts_show_the_tables(seen, awkward_run)
    assert seen.result == 0 and seen.overflow == 0
    assert_shows(seen.tables["Returns by channel"], awkward_run.channels, {"CPA": "cpa"})
    assert seen.tables["Returns by channel"][-1][-1] == "No spend"
    assert not any("ROI" in title for title in seen.charts)


def test_names_stay_text_in_the_workbook_and_the_image(awkward_run, tmp_path):
    report = mmm.report(awkward_run)
    (tmp_path / "book.xlsx").write_bytes(report.workbook())
    book = load_workbook(tmp_path / "book.xlsx")
    assert [cell.value for cell in book["Channels"]["A"]][1:4] == HOSTILE
    assert set(HOSTILE) <= {cell.value for cell in book["Contributions"][1]}
    formulas = [
        (sheet.title, cell.value) for sheet in book for row in sheet for cell in row if cell.data_type == "f"
    ]
    assert {title for title, _ in formulas} == {"Planner"}
    assert not [formula for _, formula in formulas if any(name in formula for name in HOSTILE)]
    texts = {
        element.text for element in ElementTree.fromstring(report.one_pager("svg")).findall(".//{*}text")
    }
    assert set(HOSTILE) <= texts


def test_a_panel_of_fifty_markets(visit, tmp_path):
    run = fitted(
        mmm.simulate(seed=5, channels=2, markets=50, periods=60), search=TINY["search"] | {"iterations": 20}
    )
    with visit(mmm.report(run).html()) as tab:
        seen = look(tab, UNFOLD + CHOOSE % "Market", CHECKED)
        assert_planner_agrees(tab, run, tmp_path)
    assert_charts_show_the_tables(seen, run, seen.result["chosen"])
    table = run.markets[run.markets["market"] == seen.result["chosen"]]
    assert_shows(seen.tables["Returns in this market"], table, {"ROI": "roi", "Spend": "spend"})
    totals = run.markets.groupby("market")[["contribution", "spend"]].sum()
    shown = {row[0]: number(row[1].split()[0]) for row in seen.tables["Totals by market"][1:]}
    assert shown == pytest.approx((totals["contribution"] / totals["spend"]).to_dict(), abs=0.0051)


def test_one_channel_without_a_consensus_claims_no_ranges(open_page):
    search = TINY["search"] | {"train_size": 0.7}
    run = fitted(mmm.simulate(seed=3, channels=1), consensus=False, search=search)
    seen = open_page(mmm.report(run).html(), charts=["ROI"])
    assert "90% interval" not in seen.text and "-funded" not in seen.text
    assert "DECOMP.RSSD" not in seen.tables["Cluster winners"][0]
    assert "NRMSE on test rows" in seen.tables["Cluster winners"][0]


def test_forty_daily_channels_with_long_names(visit, tmp_path):
    market = mmm.simulate(seed=6, channels=40, frequency="daily", periods=400)
    names = [f"Paid social prospecting, audience {number} of video campaigns in EMEA" for number in range(40)]
    data = market.data.rename(columns=dict(zip(market.channels, names, strict=True)))
    with mmm.compute(1):
        run = mmm.run(market.config | TINY | {"media": names, "consensus": False}, data)
    page = mmm.report(run).html()
    assert len(page.encode()) < 3e6
    labels = """await mmmCharts.draw(document.querySelector(".plot"));
        return [...document.querySelector(".plot").querySelectorAll("text")].map(one => one.innerHTML) + ''"""
    with visit(page, width=390) as tab:
        seen = look(tab, labels, CHECKED)
        assert_planner_agrees(tab, run, tmp_path)
    assert_charts_show_the_tables(seen, run)
    assert seen.overflow == 0 and all(f"audience {number} of" in seen.result for number in range(40))


def test_a_failed_check_comes_before_the_figures(small_run):
    page = mmm.report(replace(small_run, findings=(Finding("fail", "Planted", "Look here."),))).html()
    assert page.index("Look here.") < page.index("Revenue per unit of spend")


def test_a_notebook_shows_a_fragment_that_leaves_its_host_alone(open_page, small_run):
    host = f"<!doctype html><body><h1 id=own>Notebook</h1>{small_run._repr_html_()}</body>"
    seen = open_page(host, 'return getComputedStyle(document.getElementById("own")).marginTop')
    assert seen.result != "0px"
    assert_shows(seen.tables["Returns by channel"], small_run.channels, {"ROI": "roi"})


def test_a_model_in_which_no_channel_has_an_effect_still_gets_a_report(open_page):
    market = mmm.simulate(seed=2, channels=3, periods=110)
    data = market.data.assign(revenue=1e7 - 5 * market.data[list(market.channels)].sum(axis=1))
    with mmm.compute(1):
        run = mmm.run(market.config | TINY | {"objectives": {"decomp_rssd": 0}, "consensus": False}, data)
    assert run.channels["contribution"].sum() == 0
    assert "supports no change of budget" in open_page(mmm.report(run).html(), charts=["ROI", "Spend"]).text
