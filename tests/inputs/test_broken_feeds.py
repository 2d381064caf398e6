"""Blank blocks and changes of units are refused, in a new model and in a refresh; honest files aren't."""

import numpy as np
import pandas as pd
import pytest

import mmm
from mmm.config import load_config
from mmm.errors import InputError
from mmm.inputs import read_dataset, read_inputs
from mmm.inputs.assembly.grid import Earlier
from mmm.simulation import simulate
from tests.inputs.market import config, findings, panel, read, refusal, saved, table

BASE = table(156)
ROW = np.arange(156)
FLIGHTS = BASE["tv"].where(ROW % 9 < 4)


def between(first, stop):
    return (first <= ROW) & (stop > ROW)


@pytest.mark.parametrize(
    "tv",
    [
        BASE["tv"].mask(ROW < 52),
        BASE["tv"].mask(between(60, 66)),
        BASE["tv"].mask(ROW > 140),
        BASE["tv"].mask(between(20, 40) | between(90, 110)),
        BASE["tv"].mask(between(60, 68) | (ROW % 40 == 0)),
        FLIGHTS.fillna(0).mask(between(60, 70)),
        FLIGHTS.mask(between(50, 100)),
    ],
)
def test_a_long_blank_block_is_refused_until_the_config_explains_it(tv):
    (problem,) = refusal(BASE.assign(tv=tv))
    assert "media.tv.blanks: unknown" in problem
    dataset = read(BASE.assign(tv=tv), {"blanks": "zero"})
    np.testing.assert_array_equal(dataset.spend[0, 0], tv.fillna(0))
    assert dataset.fitted.all()


def test_unknown_spend_and_its_carryover_leave_the_fit():
    frame = BASE.assign(tv=BASE["tv"].mask((ROW < 20) | between(60, 70)))
    dataset = read(frame, media={"tv": {"blanks": "unknown"}, "search": {}})
    np.testing.assert_array_equal(~dataset.fitted[0], (ROW < 23) | between(60, 73))
    assert dataset.window.start == 23


@pytest.mark.parametrize(
    "tv",
    [
        FLIGHTS,
        BASE["tv"].where(ROW % 52 > 44),
        BASE["tv"].where(ROW % 52 < 38),
        BASE["tv"].where(between(100, 108)),
        BASE["tv"].mask(ROW == 30),
        BASE["tv"].where(ROW > 80, 0),
        BASE["tv"] * np.where(ROW > 80, 12, 1),
        BASE["tv"] * np.where(ROW % 20 < 10, 100, 1),
        BASE["tv"].where(ROW < 140, 0.05),
    ],
)
def test_honest_channels_are_read(tv):
    np.testing.assert_array_equal(read(BASE.assign(tv=tv)).spend[0, 0], tv.fillna(0))


@pytest.mark.parametrize("factor", [1.04**ROW, np.where(ROW % 52 > 46, 40, 1), np.where(ROW == 99, 60, 1)])
def test_growth_and_peaks_are_read(factor):
    assert "Jump" not in findings(BASE.assign(revenue=BASE["revenue"] * factor))


def test_blanks_outside_the_window_dont_matter():
    assert (
        read(BASE.assign(tv=BASE["tv"].mask(ROW < 52)), {"window": ["2023-01-02", None]}).window.start == 52
    )


def test_a_hole_in_a_spend_file_is_pointed_out_or_left_out(tmp_path):
    data = {"spend_file": saved(tmp_path, BASE[~between(60, 80)][["date", "tv"]], "tv.csv")}
    assert "2023-02-27 to 2023-07-10" in findings(BASE.drop(columns="tv"), data)["Missing spend"]
    fitted = read(BASE.drop(columns="tv"), data | {"blanks": "unknown"}).fitted[0]
    np.testing.assert_array_equal(~fitted, between(60, 83))


@pytest.mark.parametrize("column", ["revenue", "tv", "price"])
@pytest.mark.parametrize("factor", [100, 1000, 0.001])
@pytest.mark.parametrize("rows", [ROW >= 70, between(70, 90), ROW >= 150])
def test_a_change_of_units_is_refused_unless_called_real(column, factor, rows):
    frame = BASE.assign(**{column: BASE[column] * np.where(rows, factor, 1)})
    (problem,) = refusal(frame, controls=["price"])
    assert f'"{column}"' in problem
    assert f"on {BASE['date'][rows.argmax()].date()}" in problem
    assert "Jump" not in findings(frame, {"real_jumps": column}, controls=["price"])


def test_a_smaller_jump_is_pointed_out_and_one_market_is_named():
    assert "factor of 7" in findings(BASE.assign(revenue=np.where(ROW > 70, 7, 1) * (1e5 + ROW)))["Jump"]
    frame = panel(north=104, south=104)
    frame.loc[150:, "tv"] *= 1000
    assert "in south" in refusal(frame, {"market": "region"})[0]


def test_spend_that_jumps_with_its_exposure_is_real():
    tv = BASE["tv"] * np.where(ROW > 70, 100, 1)
    assert "Jump" not in findings(
        BASE.assign(tv=tv, views=tv * BASE["price"]), media={"tv": {"exposure": "views"}}
    )


def refreshed(old, new, data=None, **sections):
    before = read(old, data, **sections)
    return read_inputs(config(data, **sections), new, None, Earlier(before, len(before.calendar))).dataset


@pytest.mark.parametrize("rows", [1, 6])
@pytest.mark.parametrize("whole", [False, True])
@pytest.mark.parametrize(
    ("column", "factor"),
    [("revenue", 1e-3), ("revenue", 10), ("tv", 1000), ("tv", 1e-3), ("price", 100), ("search", np.nan)],
)
def test_a_refresh_refuses_new_rows_in_other_units_or_blank(rows, whole, column, factor):
    frame = BASE.assign(**{column: BASE[column] * np.where(ROW >= 150, factor, 1)})[: 150 + rows]
    with pytest.raises(InputError, match=f"{column}.*2024-11-18"):
        refreshed(BASE[:150], frame if whole else frame[150:], controls=["price"])


def test_a_refresh_takes_a_flights_blanks_only_where_they_are_the_habit():
    frame = BASE.assign(tv=FLIGHTS)
    np.testing.assert_array_equal(refreshed(frame[:148], frame[148:]).spend[0, 0], FLIGHTS.fillna(0))
    with pytest.raises(InputError, match="no spend for the new periods"):
        refreshed(frame[:148].fillna(0), frame[148:])
    with pytest.raises(InputError, match="no spend for the new periods"):
        refreshed(frame[:130], frame[130:].assign(tv=np.nan))
    with pytest.raises(InputError, match="lost the spend of 2022-01-03"):
        refreshed(frame[:148], frame.assign(tv=FLIGHTS.mask(ROW < 30)))


def test_a_refresh_takes_a_peak_a_stop_and_growth():
    new = BASE[150:].assign(revenue=5e5, tv=0, search=5e4)
    assert refreshed(BASE[:150], new).target[0, -1] == 5e5
    growing = BASE.assign(revenue=BASE["revenue"] * 1.1 ** np.maximum(ROW - 100, 0))
    np.testing.assert_array_equal(refreshed(growing[:100], growing[100:]).target[0], growing["revenue"])


def test_a_refresh_sums_and_shares_new_rows_as_a_new_model_would():
    frame = panel(north=104, south=104).assign(tv=np.tile(table()["tv"], 2), radio=lambda rows: rows["price"])
    frame = pd.concat(frame.assign(revenue=frame["revenue"] * part, store=part) for part in (0.3, 0.7))
    data, is_old = {"market": "region", "sum_rows": True}, frame["date"] < "2023-11-01"
    media = {
        "tv": {"repeated_over": ["rows", "markets"]},
        "other": {"spend": ["search", "radio"], "repeated_over": "rows"},
    }
    ours, whole = refreshed(frame[is_old], frame[~is_old], data, media=media), read(frame, data, media=media)
    np.testing.assert_allclose(ours.spend, whole.spend)
    np.testing.assert_allclose(ours.target, whole.target)


def test_published_tables_are_still_read(shared):
    for path in (shared / "files" / "real").glob("*.yaml"):
        assert "Jump" not in [finding.topic for finding in mmm.check(path).findings], path.name


def test_flights_far_above_a_trickle_are_read_even_if_one_starts_with_a_hundredfold_jump():
    tv = BASE["tv"] * np.where(ROW % 14 < 6, 20, 1) * np.where(between(66, 70), 0.2, 1)
    assert "Jump" not in findings(BASE.assign(tv=tv))


@pytest.mark.parametrize("factor", [100, 0.01, 1e-5])
@pytest.mark.parametrize("seed", range(5))
def test_a_change_of_units_in_a_noisy_channel_never_passes_in_silence(factor, seed):
    tv = 1e6 * np.random.default_rng(seed).lognormal(0, 1, 156) * np.where(ROW >= 70, factor, 1)
    try:
        assert "Jump" in findings(BASE.assign(tv=tv))
    except InputError as error:
        assert "change of units" in str(error)


@pytest.mark.parametrize("row", [40, 110])
def test_a_change_of_units_that_growth_hides_is_pointed_out(row):
    tv = 1e3 * 1.04**ROW * np.random.default_rng(row).lognormal(0, 0.2, 156)
    assert "Jump" not in findings(BASE.assign(tv=tv))
    message = findings(BASE.assign(tv=tv * np.where(row <= ROW, 0.01, 1)))["Jump"]
    assert f"on {BASE['date'][row].date()}" in message


@pytest.mark.parametrize(
    ("kind", "seed"),
    [("shut_down", 0), ("shut_down", 18), ("shut_down", 36), ("shut_down", 248), ("eventful", 10)],
)
def test_a_budget_cut_to_a_trickle_during_a_closure_is_no_change_of_units(kind, seed):
    market = simulate(kind, seed)
    dataset = read_dataset(load_config(market.config), market.data)
    assert dataset.spend.sum() == pytest.approx(market.totals["spend"].sum())
