"""From a suggestion to a calibrated model, and the commands' files."""

from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import mmm
from mmm.cli.app import build_app
from mmm.errors import InputError
from mmm.reporting.pages.geo_design import design_page
from mmm.reporting.pages.geo_result import reading_page
from tests.experiments.regions import DATA, ROI, carried_out, regions
from tests.small_markets import QUICK

SAMPLES = Path(__file__).resolve().parents[2] / "configs" / "geo"
LAST_WEEK = "2025-06-23"


def business():
    """Search never varies, so only a test can measure it. TV is flighted in each region."""
    table = regions(markets=8, rows=110, frequency="7D", noise=0.01, cycle=0)
    table["search"] = table.groupby("region")["search"].transform("mean")
    table["tv"] = table["search"] * np.random.default_rng(1).choice([0, 2], len(table))
    return table.assign(sales=table["sales"] + table["tv"])


def national(table):
    return table.drop(columns="region").groupby("date", as_index=False).sum()


@pytest.fixture(scope="module")
def past():
    return business().query("date <= @LAST_WEEK")


@pytest.fixture(scope="module")
def panel(past):
    consensus = QUICK["consensus"] | {
        "sweeps": 2000
    }  # shorter chains disagree on a channel that never varies
    return mmm.run(QUICK | {"data": DATA, "media": ["search", "tv"], "consensus": consensus}, past)


@pytest.fixture(scope="module")
def whole(past):
    return mmm.run(
        QUICK | {"data": {"date": "date", "target": "sales"}, "media": ["search", "tv"]}, national(past)
    )


@pytest.mark.parametrize("model", ["panel", "whole"])
def test_a_test_narrows_its_channel_and_counts_once(model, past, request):
    run, is_panel = request.getfixturevalue(model), model == "panel"
    test = {"channel": "search", "withheld": 1, "cooldown": 14, "adjust_for": "tv"}
    design = mmm.design_test({"data": DATA, "test": test, "design": {"lengths": 6}}, past, run=run)
    span = design.chosen.span
    table, truth = carried_out(business(), design.tested, span.start, span.end)
    assert design.chosen.spend == pytest.approx(-truth / ROI, rel=0.2)
    row = mmm.read_test(design.config, table).lift_test(panel=is_panel)
    assert row["lift"][0] == pytest.approx(-truth, rel=0.1)
    refreshed = mmm.refresh(run, table if is_panel else national(table), lift_tests=row)
    new = refreshed.run
    assert new.lift_tests["modelled"][0] == pytest.approx(-truth, rel=0.15)
    assert not [each for each in new.findings if each.topic == "Lift test spend"]
    assert "With 1 new lift test, the ROI of search went from" in refreshed.verdict
    search = refreshed.restated.iloc[0]
    assert search["new_roi_high"] - search["new_roi_low"] < 0.7 * (
        search["old_roi_high"] - search["old_roi_low"]
    )
    fitted, tested = new.dataset.fitted, np.isin(new.dataset.markets, design.tested)
    assert tested.any() == is_panel and not fitted[tested, span.changed].any()
    assert fitted[~tested].all() and fitted[:, : span.changed.start].all()


def test_a_panels_suggestion_is_regional_and_its_design_agrees(panel):
    found = mmm.suggest_test(panel, blackout=[(date(2025, 6, 30), date(2025, 8, 3))])
    best = found.tests.iloc[0]
    assert 1 <= len(found.markets) <= 2 and found.tests["start"].min() == pd.Timestamp("2025-08-04")
    assert found.tests["pays"].is_monotonic_decreasing
    design = mmm.design_test(found.geo_test, run=panel)
    assert design.chosen.span.start == best["start"].date()
    # The design may pick other markets for this one channel, but the return that it expects is alike.
    assert design.chosen.lift / design.chosen.spend == pytest.approx(
        best["expected_lift"] / best["spend"], rel=0.5
    )


def test_a_national_models_suggestion_takes_its_share_and_error_from_regions(whole, past):
    geo = {"data": DATA, "design": {"share": 0.2}}
    found = mmm.suggest_test(whole, lengths=[8], withheld=[1], regions=geo, regional_data=past)
    best, chosen = found.tests.iloc[0], mmm.design_test(found.geo_test, past, run=whole).chosen
    assert 0 < found.share <= 0.2
    assert (chosen.spend, chosen.lift) == pytest.approx((best["spend"], best["expected_lift"]))
    assert chosen.standard_error == pytest.approx(best["standard_error"], rel=0.1)
    with pytest.raises(InputError, match="regions settles"):
        mmm.suggest_test(whole, regions=geo, regional_data=past, share=0.5)
    with pytest.raises(InputError, match=r'no paid channel "serch"\. Did you mean "search"'):
        mmm.design_test({"data": DATA, "test": {"channel": "serch"}}, past, run=whole)


def test_a_suggestion_grows_until_it_can_see_its_effect(whole, past):
    noisy = past.assign(sales=past["sales"] * np.random.default_rng(2).normal(1, 0.15, len(past)))
    limits = {"regions": {"data": DATA, "design": {"share": 0.3}}, "lengths": [4, 8, 12]}
    usual = mmm.suggest_test(whole, regional_data=noisy, **limits).tests.iloc[0]
    grown = mmm.suggest_test(whole, regions={"data": DATA}, regional_data=noisy)
    assert usual["power"] < 0.8 and usual["share"] <= 0.3 and usual["periods"] <= 12
    assert grown.tests["power"][0] > usual["power"] and grown.tests["pays"][0]
    assert mmm.design_test(grown.geo_test, noisy, run=whole).chosen.span.periods == grown.tests["periods"][0]


def test_a_national_row_doubts_that_few_markets_are_typical():
    def doubt(markets):
        table, _ = carried_out(regions(noise=0.001), markets, "2024-04-01", "2024-04-21")
        test = {"markets": markets, "start": "2024-04-01", "end": "2024-04-21", "channel": "search"}
        reading = mmm.read_test({"data": DATA, "test": test}, table)
        assert reading.lift_test(panel=True)["standard_error"][0] == reading.standard_error
        return reading.lift_test().eval("standard_error / lift")[0]

    assert doubt(["r01"]) == pytest.approx(0.3, rel=0.1)
    assert doubt([f"r0{index}" for index in range(8)]) < 0.1


def command(*arguments):
    done = CliRunner().invoke(build_app(), list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.output


def test_each_command_writes_the_next_ones_file(panel, past, tmp_path):
    panel.save(run := tmp_path / "run")
    assert "mmm design-test" in command("suggest-test", run, "--blackout", "2025-06-30:2025-07-06")
    command("design-test", run / "test_to_design.yaml", "--run", run, "--out", out := tmp_path / "geo")
    groups, chosen = pd.read_csv(out / "test_design.csv"), pd.read_csv(out / "test_options.csv").iloc[0]
    assert chosen["start"] == "2025-07-07" and set(groups["group"]) == {"test", "control"}
    reading = mmm.read_test(out / "test_to_read.yaml", business())
    assert list(reading.markets["group"]) == list(groups["group"])


def test_the_samples_run_and_the_sample_test_finds_its_truth(tmp_path):
    command("design-test", SAMPLES / "design.yaml", "--out", tmp_path)
    assert pd.read_csv(tmp_path / "test_options.csv")["start"].min() >= "2025-04-28"
    with pytest.raises(InputError, match="not within the data"):
        mmm.read_test(tmp_path / "test_to_read.yaml")
    assert "lift_test_national.csv" in command("read-test", SAMPLES / "read.yaml", "--out", tmp_path)
    row = pd.read_csv(tmp_path / "test_result.csv").iloc[0]
    assert row["effect_low"] < -229_657 < row["effect_high"]


def test_pages_fit_a_phone_and_keep_names_as_text(open_page):
    name = "<img src=x onerror=alert(1)>"
    table = regions().replace({"r01": name})
    test = {"markets": [name], "start": "2024-04-01", "end": "2024-04-14", "cooldown": 7}
    reading = mmm.read_test({"data": DATA, "test": test}, table)
    design = mmm.design_test({"data": DATA, "design": {"include": [name]}}, table)
    for page in (reading_page(reading), design_page(design)):
        assert name not in page.html()
        assert open_page(page.html(), width=390).overflow <= 0
