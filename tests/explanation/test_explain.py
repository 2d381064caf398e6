from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from known_shop import CURVES, MARGIN, ROWS, exact_run, shop, shop_run
from planning_cases import fitted, shapes_with
from typer.testing import CliRunner

import mmm
from mmm.cli.app import build_app
from mmm.errors import InputError
from mmm.planning.display import signed

NOW, THEN = slice(ROWS - 52, ROWS), slice(ROWS - 104, ROWS - 52)


def changes(result):
    return result.drivers.set_index("driver")["change"]


def with_data(run, **arrays):
    structure = replace(run.structure, dataset=replace(run.dataset, **arrays))
    model = replace(run.model, structure=structure)
    return replace(run, structure=structure, consensus=replace(run.consensus, model=model))


def test_the_bridge_finds_the_true_changes():
    (data, truth), result = shop(), mmm.explain(shop_run())
    assert (result.dates.rows, result.against.rows) == (NOW, THEN)
    true = truth[NOW].sum() - truth[THEN].sum()
    table = result.tables()["explanation"].set_index("driver")
    assert list(table.columns[:3]) == ["change", "change_low", "change_high"]
    np.testing.assert_allclose(table["change"][true.index], true, atol=0.06 * true.abs().max())
    assert table["change_low"].le(table["change"]).all() and table["change_high"].ge(table["change"]).all()
    assert table["change"].sum() == pytest.approx(data["revenue"][NOW].sum() - data["revenue"][THEN].sum())
    assert table.loc["price", "level_after"] == pytest.approx(data["price"][NOW].mean())
    assert "Pushing it up: tv" in result.verdict and "Pulling it down: price" in result.verdict


@pytest.mark.parametrize("model", ["consensus", "pareto"])
def test_any_two_stretches_add_up_and_tie_with_the_contributions(model):
    run, rng = shop_run().using(model), np.random.default_rng(3)
    table = run.contributions.set_index("date")
    for _ in range(6):
        ends = table.index[np.sort(rng.choice(ROWS, 2))], table.index[np.sort(rng.choice(ROWS, 2))]
        now, then = (table.loc[first:last] for first, last in ends)
        result = mmm.explain(run, *(tuple(day.date() for day in pair) for pair in ends))
        found, raw = changes(result), now.sum() - then.sum()
        assert found.sum() == pytest.approx(raw["actual"])
        assert found["unexplained"] == pytest.approx(raw["actual"] - raw["predicted"], abs=1e-5)
        np.testing.assert_allclose(found[list(CURVES)], raw[list(CURVES)], atol=1e-6)
        assert found["price"] == pytest.approx((now["price"].mean() - then["price"].mean()) * len(now))
        base = (then["predicted"] - then[list(CURVES)].sum(axis=1)).mean()
        assert found.get("number of weeks", 0) == pytest.approx(base * (len(now) - len(then)))
        channels = result.channels
        parts = channels[["from_spend", "from_efficiency", "from_carryover"]].sum(axis=1)
        np.testing.assert_allclose(parts, channels["change"], atol=1e-6)


def test_spend_and_efficiency_follow_the_returns_of_roi():
    run = exact_run()
    tv = mmm.explain(run, "2023", "2022").channels.iloc[0]
    after, before = (mmm.roi(run, year).iloc[0] for year in ("2023", "2022"))
    joint = (after["earned"] + before["earned"]) / (after["spend"] + before["spend"])
    assert [tv["roi_after"], tv["roi_before"]] == pytest.approx([after["roi"], before["roi"]])
    assert tv["from_spend"] == pytest.approx(joint * (after["spend"] - before["spend"]))
    assert tv["from_efficiency"] < 0 < tv["from_spend"]
    assert tv["from_conditions"] == pytest.approx(0, abs=1e-6)
    assert tv["profit_change"] == pytest.approx(after["profit"] - before["profit"])
    swapped = mmm.explain(run, "2022", "2023").channels.iloc[0]
    assert [swapped["from_spend"], swapped["from_efficiency"]] == pytest.approx(
        [-tv["from_spend"], -tv["from_efficiency"]]
    )


def test_a_stopped_channel_owes_nothing_to_efficiency():
    radio = mmm.explain(exact_run(), "2024Q2", "2023Q4").channels.iloc[2]
    assert radio["from_efficiency"] == 0
    assert radio["from_spend"] == pytest.approx(-radio["roi_before"] * radio["spend_before"])


@pytest.mark.parametrize("cause", ["drift", "price"])
def test_the_same_spend_working_better_is_efficiency_from_conditions(cause):
    gain = np.where(np.arange(exact_run().structure.baseline.last_row) >= NOW.start, 1.5, 1.0)
    spend = np.broadcast_to(np.resize([900.0, 0, 400, 1_500], ROWS), (1, 3, ROWS))
    run = with_data(exact_run(), spend=spend, activity=spend * (gain[:ROWS] if cause == "price" else 1))
    structure = replace(run.structure, profiles={"season_power": np.log(gain)[None]})
    model = replace(run.model, structure=structure, shapes=np.zeros((3, 1, 3, structure.shape_size)))
    shapes = shapes_with(model, theta=0, alpha=1, half_saturation=1_000, season_power=float(cause == "drift"))
    run = replace(
        run, structure=structure, consensus=replace(run.consensus, model=replace(model, shapes=shapes))
    )
    tv = mmm.explain(run).channels.iloc[0]
    assert tv["change"] > 0.1 * tv["contribution_before"]
    assert [tv["from_spend"], tv["from_efficiency"], tv["from_conditions"]] == pytest.approx(
        [0, tv["change"], tv["change"]], abs=0.5
    )
    assert tv["profit_change"] == pytest.approx(MARGIN * tv["change"], abs=0.5)


def test_markets_add_up_and_one_that_opens_is_a_driver():
    run = fitted(markets=3)[1]
    present = run.dataset.present.copy()
    present[2, : NOW.start] = False
    arrays = {name: getattr(run.dataset, name) * present[:, None] for name in ("spend", "activity")}
    target = np.where(present, run.dataset.target, np.nan)
    result = mmm.explain(with_data(run, present=present, target=target, **arrays))
    table = result.tables()["explanation_markets"].pivot_table("change", "driver", "market")
    np.testing.assert_allclose(table.sum(), target[:, NOW].sum(axis=1) - np.nansum(target[:, THEN], axis=1))
    np.testing.assert_allclose(table.sum(axis=1)[changes(result).index], changes(result), atol=1e-6)
    assert list(table.loc["markets opened or closed"] > 0.5 * target[2, NOW].sum()) == [False, False, True]
    assert table.loc["trend"].iloc[2] == 0
    assert "number of weeks" not in table.index
    assert "Market by market" in result.page().html()


def test_a_blank_target_is_left_out_and_said_so():
    target = shop_run().dataset.target.copy()
    target[0, -3] = np.nan
    result = mmm.explain(with_data(shop_run(), target=target))
    assert changes(result).sum() == pytest.approx(np.nansum(target[0, NOW]) - target[0, THEN].sum())
    assert changes(result)["number of weeks"] == pytest.approx(-20_500, rel=0.1)
    assert abs(changes(result)["unexplained"]) < 4_000
    assert "Blank target" in [finding.topic for finding in result.findings]


@pytest.mark.parametrize(
    ("dates", "against", "title"),
    [
        ("2023", None, "2023-01-02 to 2023-12-31, against 2022-01-03 to 2023-01-01"),
        ("2024", None, "2024-01-01 to 2024-06-30, against 2023-01-02 to 2023-07-02"),
        ("2023-05", "previous", "2023-05-01 to 2023-06-04, against 2023-04-03 to 2023-04-30"),
        ("2022Q3", None, "2022-07-04 to 2022-10-02, against 2022-04-04 to 2022-07-03"),
        ("last 2", "previous 3", "2024-06-17 to 2024-06-30, against 2024-05-27 to 2024-06-16"),
    ],
)
def test_what_is_compared(dates, against, title):
    assert mmm.explain(exact_run(), dates, against).title == title


@pytest.mark.parametrize(
    ("dates", "against", "message"),
    [
        ("2022", None, "far enough back"),
        ("2023", "2023", "two different"),
        ("2023", "soon", "against: 'soon'"),
        ("next 4", None, "outside"),
    ],
)
def test_what_cannot_be_compared_is_refused(dates, against, message):
    with pytest.raises(InputError, match=message):
        mmm.explain(exact_run(), dates, against)


def test_a_part_that_repeats_has_no_change_and_hidden_demand_is_defined(small_run):
    result = mmm.explain(small_run)
    sizes = result.drivers["change"].abs()
    assert ((sizes == 0) | (sizes > 1e-6)).all()
    assert changes(result)["hidden_demand"] != 0
    assert "Hidden demand: swings in demand" in " ".join(result.brief.notes)


def test_the_command_writes_a_page_that_shows_the_table(small_run, small_run_folder, tmp_path, open_page):
    options = ["--dates", "2024", "--against", "2023", "--margin", "40%", "--out", str(tmp_path)]
    done = CliRunner().invoke(
        build_app(), ["explain", str(small_run_folder), *options], catch_exceptions=False
    )
    assert "Spend against efficiency" in done.output
    actual = small_run.contributions.groupby(small_run.contributions["date"].dt.year)["actual"].sum()
    table = pd.read_csv(tmp_path / "explanation.csv").set_index("driver")
    assert table["change"].sum() == pytest.approx(actual[2024] - actual[2023])
    seen = open_page(tmp_path / "explanation.html", width=390)
    tips = dict(
        tip.split("\n") for tip in next(own for title, own in seen.tips.items() if title.startswith("From"))
    )
    assert tips["Actual change"] == signed(table["change"].sum())
    assert tips["price"].startswith(
        f"{signed(table['change']['price'])} ({signed(table['change_low']['price'])}"
    )
    assert seen.overflow == 0
