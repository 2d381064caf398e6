import numpy as np
import pytest

from mmm.errors import InputError
from mmm.results.estimate import Estimate
from mmm.results.profit import Margin
from mmm.results.terms import Terms

CONVERSIONS = {"target_type": "conversions"}


@pytest.mark.parametrize("written", [0.35, "35%", " 35 % "])
def test_a_margin_is_a_share_or_a_percentage(quick_config, written):
    assert Margin.of(quick_config.changed(margin=written)) == Margin(0.35, per_conversion=False)


@pytest.mark.parametrize(
    ("written", "data", "remedy"),
    [(35, {}, "write 0.35"), ("35%", CONVERSIONS, "one conversion earns"), ("a%", {}, "35%"), (0, {}, "0")],
)
def test_a_margin_that_cannot_be_meant_is_refused(quick_config, written, data, remedy):
    with pytest.raises(InputError, match=f"(?s)margin.*{remedy}"):
        quick_config.changed(margin=written, data=data)


def test_break_even_is_an_roi_or_a_cpa(quick_config):
    assert Margin.of(quick_config) is None
    assert Terms("sales", "week", False, Margin.of(quick_config, 0.25)).break_even == 4
    per_order = Margin.of(quick_config.changed(margin=28, data=CONVERSIONS))
    assert Terms("orders", "week", True, per_order).break_even == pytest.approx(28)


def test_profit_is_after_spend_and_its_roi_before():
    columns = Margin(0.25, False).columns(Estimate(*np.array([400.0, 200, 800])), 100.0)
    assert [columns[f"profit{end}"] for end in ("", "_low", "_high")] == [0, -50, 100]
    assert [columns[f"profit_roi{end}"] for end in ("", "_low", "_high")] == [1, 0.5, 2]
