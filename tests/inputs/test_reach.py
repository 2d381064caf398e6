"""Reach and frequency don't add up over rows as spend does."""

import numpy as np
import pandas as pd

from tests.inputs.market import read, refusal, saved, table

MEDIA = {"tv": {"reach": "people", "frequency": "times"}, "search": {}}


def test_rows_that_are_added_up_keep_their_impressions():
    large = table().assign(people=table()["tv"] * 10, times=4.0)
    small = table(seed=1).assign(people=table(seed=1)["tv"], times=1.5)
    idle = table(seed=2).assign(tv=0.0, people=0.0, times=0.0)
    dataset = read(pd.concat([large, small, idle]), {"sum_rows": True}, media=MEDIA)
    np.testing.assert_allclose(dataset.activity[0, 0], 4 * large["people"] + 1.5 * small["people"])


def test_reach_is_not_added_up_from_a_spend_file(tmp_path):
    days = table(728, freq="D")
    path = saved(tmp_path, days[["date", "tv"]].assign(people=days["tv"] * 10), "media.csv")
    problems = refusal(table().drop(columns="tv").assign(times=3.0), {"spend_file": path}, media=MEDIA)
    assert "reach doesn't add up" in problems[0]


def test_a_frequency_in_a_controls_file_must_be_of_the_same_periods(tmp_path):
    weeks = table().assign(people=table()["tv"] * 10)
    weekly = saved(tmp_path, weeks[["date"]].assign(times=3.0), "weekly.csv")
    dataset = read(weeks, {"controls_file": weekly}, media=MEDIA)
    np.testing.assert_allclose(dataset.activity[0, 0], 3 * weeks["people"])
    daily = saved(tmp_path, table(728, freq="D")[["date"]].assign(times=1.2), "daily.csv")
    assert (
        "a day's frequency says little of a week's"
        in refusal(weeks, {"controls_file": daily}, media=MEDIA)[0]
    )
