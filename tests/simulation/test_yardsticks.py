"""The yardsticks' own arithmetic, against worked examples and the truths that their sources state."""

import numpy as np
import pandas as pd
import pytest

from benchmarks.businesses import score_case
from benchmarks.cases import Case, simulated_case
from benchmarks.faults import FAULTS, fault_case
from benchmarks.harder import read_worlds
from benchmarks.real import forecast_row, planted_row, summarise_forecasts, summarise_planted
from benchmarks.real_cases import PLANTED, RealCase, held_out_spans, with_planted_channel
from benchmarks.real_rivals import last_four_weeks, year_before
from benchmarks.scoring import Estimate, recovery_row, summarise_recovery
from benchmarks.yardstick import RESULTS, fitting, read_rows, yardstick_parser


def table_of(kind):
    case = simulated_case(kind, 0, periods=200)
    return RealCase("shop", "shop", case.config | {"media": list(case.truth)}, case.data)


def test_recovery_matches_a_worked_example():
    def row(kind, truth):
        case = Case(kind, kind, pd.DataFrame({"y": [1000]}), {"data": {"target": "y"}}, None, truth, {})
        found = {"a": Estimate(20, 10, 30), "b": Estimate(20, 0, 30), "c": Estimate(60, 50, 70)}
        return recovery_row(case, found)

    table = summarise_recovery(
        pd.DataFrame([row("some", {"a": 25, "b": 46, "c": 34}), row("none", dict.fromkeys("abc", 0))])
    )
    assert table.loc["some", ["error", "held", "far"]].tolist() == pytest.approx([57 / 105, 1 / 3, 1 / 3])
    assert table.loc["none", ["credited", "held", "far"]].tolist() == pytest.approx([0.1, 1 / 3, 2 / 3])
    assert table.loc["all", ["error", "far"]].tolist() == pytest.approx([57 / 105, 0.5])


@pytest.mark.parametrize("kind", FAULTS)
def test_faults_have_their_stated_returns(kind):
    case = fault_case(kind, 0)
    stated = [2, 0.8 if kind == "search-follows-demand" else 3, 1, 1.5]
    rois = [truth / case.data[channel].sum() for channel, truth in case.truth.items()]
    assert rois == pytest.approx([0] * 4 if kind == "media-does-nothing" else stated)


@pytest.mark.parametrize(("kind", "length"), [("plain", 13), ("daily", 28)])
def test_held_out_spans_follow_their_history_and_end_with_the_file(kind, length):
    file = table_of(kind)
    spans = held_out_spans(file)
    assert pd.concat([spans[0].data, *(span.future for span in spans)]).equals(file.data)
    assert [(len(span.data), len(span.future)) for span in spans] == [
        (200 - back * length, length) for back in (3, 2, 1)
    ]


def test_forecasts_are_scored_on_weekly_totals():
    case = held_out_spans(table_of("daily"))[0]
    actual = case.future["revenue"].to_numpy()
    assert forecast_row(case, actual.reshape(4, 7)[:, ::-1].ravel())["error"] == pytest.approx(0)
    rows = [forecast_row(case, 1.1 * actual), forecast_row(case, 0.6 * actual) | {"file": "other"}]
    assert summarise_forecasts(pd.DataFrame(rows))["error"].to_dict() == pytest.approx(
        {"shop": 0.1, "other": 0.4, "all": 0.2}
    )


def test_naive_rules_are_exact_on_steady_growth():
    file = table_of("plain")
    file.data["revenue"] = 1.01 ** np.arange(200)
    case = held_out_spans(file)[0]
    np.testing.assert_allclose(year_before(case)(case.future), case.future["revenue"])
    np.testing.assert_allclose(last_four_weeks(case)(case.future), np.mean(1.01 ** np.arange(157, 161)))


@pytest.mark.parametrize("kind", ["multiplicative", "daily"])
def test_a_planted_channel_has_its_spend_and_its_effect(kind):
    file = table_of(kind)
    case = with_planted_channel(file, 0.12, 0)
    added = (case.data["revenue"] - file.data["revenue"]).sum()
    assert added == pytest.approx(0.12 * file.data["revenue"].sum())
    assert case.data[PLANTED].sum() == pytest.approx(0.2 * case.data[case.config["media"]].sum(axis=None))
    row = planted_row(case, Estimate(added / 2, 0, 0.9 * added))
    assert summarise_planted(pd.DataFrame([row])).loc["all", ["error", "held"]].tolist() == pytest.approx(
        [0.5, 0]
    )


@pytest.mark.usefixtures("shared")
def test_no_nearby_plan_beats_a_worlds_published_best():
    for world in read_worlds(2, held_out=False, tested=False):
        best, today = world.truth["best_weekly"], world.today
        for channel, truth in world.case.truth.items():
            response = world.response(channel, world.case.data[channel].to_numpy())
            assert response[:156].sum() == pytest.approx(truth, rel=1e-3)
        moves = np.random.default_rng(0).normal(0, 1, (40, 3))
        plans = [best + move - move.mean() for move in moves]
        allowed = [plan for plan in plans if plan.between(0.5 * today, 2 * today).all()]
        assert max(map(world.gain, allowed)) < world.gain(best)


def test_references_are_for_the_markets_that_are_generated():
    for name, make in (("businesses", simulated_case), ("faults", fault_case)):
        first = [row for case, row in read_rows(RESULTS / f"{name}.json").items() if case.endswith("-0")]
        assert len(first) >= 7
        assert [row["fingerprint"] for row in first] == [make(row["kind"], 0).fingerprint for row in first]


def test_fits_come_from_the_checkout_that_is_named(tmp_path):
    (tmp_path / "mmm").mkdir()
    (tmp_path / "mmm" / "__init__.py").write_text(
        "from contextlib import nullcontext\n"
        "from types import SimpleNamespace\n"
        "import pandas as pd\n"
        "def compute(workers): return nullcontext()\n"
        "def run(config, data, tests):\n"
        "    print('chatter')\n"
        "    ends = dict(contribution=0.0, contribution_low=0.0, contribution_high=1e12)\n"
        "    return SimpleNamespace(channels=pd.DataFrame(dict(channel=config['media'], **ends)))\n"
    )
    with fitting(yardstick_parser("", seeds=1).parse_args(["--code", str(tmp_path)])) as fit:
        row = score_case(fault_case("relaunch", 0), fit)
    assert (row["error"], row["held"]) == (1, 4)
