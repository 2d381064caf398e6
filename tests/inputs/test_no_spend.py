"""A model whose channels have exposure and no spend."""

import numpy as np
import pytest

import mmm
from mmm.errors import InputError
from tests.inputs.market import config
from tests.inputs.roles.business import business
from tests.small_markets import QUICK

TRUE_ROI = {"tv": 2, "search": 3, "social": 1.5}


def test_channels_get_contributions_whatever_their_units_and_nothing_shows_money(tmp_path):
    frame = business(rows=120)
    truth = np.array([frame[f"{name}_spend"].sum() * roi for name, roi in TRUE_ROI.items()])
    frame = frame.assign(tv=frame.tv_spend / 900, search=frame.search_spend, social=frame.social_spend * 250)
    settings = {
        "data": {"date": "date", "target": "revenue"},
        "organic": list(TRUE_ROI),
        "controls": ["price"],
    }
    mmm.run(QUICK | settings, frame).save(tmp_path)
    run = mmm.load(tmp_path)
    assert run.channels["contribution"][0] == pytest.approx(truth[0], rel=0.1)
    assert run.channels["contribution"].sum() == pytest.approx(truth.sum(), rel=0.5)
    assert not run.channels["spend"].any() and run.channels.filter(like="roi").isna().all(axis=None)
    assert not run.parameters["unit"].str.contains("spend").any()
    assert "there is no ROI" in (tmp_path / "report.html").read_text()
    for command in (mmm.allocate, mmm.forecast, mmm.suggest_test, mmm.validate):
        with pytest.raises(InputError, match="This needs spend"):
            command(run)


def test_a_channel_without_a_price_cant_stand_beside_paid_ones():
    with pytest.raises(InputError, match="list it under `organic`"):
        config(media={"tv": {}, "search": {"exposure": "clicks", "unit_cost": 0}})
