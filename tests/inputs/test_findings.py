import numpy as np
import pandas as pd
import pytest

from tests.inputs.market import changed, findings, panel, table

BASE = table()
NOISE = np.random.default_rng(5).uniform(0, 1, 104)
THIRD = {"media": ["tv", "search", "x"]}


def test_sound_data_has_only_the_note_about_weeks():
    assert list(findings(BASE, controls=["price"])) == ["Weeks"]


@pytest.mark.parametrize(
    ("frame", "sections", "topic", "words"),
    [
        (BASE.assign(x=0), THIRD, "Idle channel", ": x."),
        (BASE.assign(x=[0] * 100 + [5000] * 4), THIRD, "Rare channel", "x (4 weeks)"),
        (BASE.assign(x=1000 + 50 * NOISE), THIRD, "Steady channel", ": x."),
        (BASE.assign(x=60 * NOISE), THIRD, "Small channel", ": x."),
        (BASE.assign(x=10 * NOISE), THIRD, "Units", "x: when running"),
        (
            BASE.assign(tv=BASE["tv"] / 1000, search=BASE["search"] / 1000),
            {},
            "Units",
            "probably in thousands",
        ),
        (BASE.assign(x=2 * BASE["tv"]), THIRD, "Identical columns", "tv and x"),
        (BASE.assign(x=BASE["tv"] + 2000 * NOISE), THIRD, "Collinear columns", "tv and x"),
        (BASE.assign(x=BASE["tv"] + 2 * BASE["search"]), THIRD, "Collinear columns", "tv, search and x"),
        (BASE.assign(x=BASE["revenue"] / 40), {"controls": ["x"]}, "Target in disguise", ": x."),
        (BASE.assign(x=3), {"controls": ["x"]}, "Constant control", ": x."),
        (
            BASE.assign(x=[0] * 9 + [1] * 95),
            {"media": {"tv": {"exposure": "x"}}},
            "Spend without exposure",
            "to 2022-02-28",
        ),
        (changed(BASE, 8, revenue=1e6), {}, "Outliers", "on 2022-02-28."),
        (changed(BASE, 8, revenue=0), {}, "Zero target", "on 2022-02-28,"),
        (changed(BASE, 8, tv=5e5), {}, "Spend spike", "tv on 2022-02-28"),
        (BASE.assign(revenue=BASE["revenue"] / 1000), {}, "Units", "conversions"),
        (BASE[:60], {}, "Short history", "60 weeks"),
        (BASE.assign(x=NOISE)[:26], THIRD | {"controls": ["price"]}, "Few rows", "6.5 rows"),
    ],
)
def test_each_limit_is_found_and_named(frame, sections, topic, words):
    assert words in findings(frame, **sections)[topic]


def test_a_weekday_pattern_is_no_outlier():
    frame = table(728, freq="D")
    assert "Outliers" not in findings(
        frame.assign(revenue=frame["revenue"] * np.where(frame.index % 7, 1, 4))
    )


def test_differences_in_market_size_are_not_collinearity():
    frame = panel(small=104, large=104)
    frame.loc[frame["region"] == "large", ["revenue", "tv", "search"]] *= 100
    assert list(findings(frame, {"market": "region"})) == ["Weeks"]


def test_a_total_among_the_markets():
    frame = pd.concat([panel(north=104), BASE.assign(region="Total")])
    assert '"Total"' in findings(frame, {"market": "region"})["Markets"]
