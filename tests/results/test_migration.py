"""Models saved in earlier formats give the figures that they gave then.

The panel, in format 1, has a text control, limits, holidays, hidden demand, Weibull and organic channels,
and a regional test. The model in format 2 has growth, effects that scale, a peak and a control's lag.
"""

from pathlib import Path

import pandas as pd
import pytest

import mmm
from mmm.results import model_text
from mmm.results.curves import response_curves

SAVED = Path(__file__).parents[1] / "fixtures" / "saved_panel"


def table_of(run, name):
    if name == "curves":
        return response_curves(run.model, [0, 0.5, 1, 2])
    return mmm.forecast(run, SAVED / "plan.csv").periods if name == "forecast" else run.tables()[name]


@pytest.mark.parametrize("saved_again", [False, True], ids=["as it was", "saved again"])
@pytest.mark.parametrize(
    ("model", "name"),
    [
        *(("consensus", name) for name in ("channels", "markets", "lift_tests", "curves", "forecast")),
        *(("pareto", name) for name in ("markets", "forecast")),
    ],
)
def test_its_figures_are_unchanged(model, name, saved_again, tmp_path):
    if saved_again:
        (tmp_path / "model.json").write_text(model_text(mmm.load(SAVED)))
    then = pd.read_csv(SAVED / f"{model}_{name}.csv").select_dtypes("number")
    now = table_of(mmm.load(tmp_path if saved_again else SAVED, model), name)
    pd.testing.assert_frame_equal(now[then.columns], then, rtol=1e-7, check_dtype=False)


@pytest.mark.parametrize("model", ["consensus", "pareto"])
def test_a_model_in_format_2_gives_the_same_figures(model):
    folder = SAVED.with_name("saved_version_2")
    run = mmm.load(folder, model)
    for name, now in (("channels", run.channels), ("forecast", mmm.forecast(run, dates="next 4").periods)):
        then = pd.read_csv(folder / f"{model}_{name}.csv").select_dtypes("number")
        pd.testing.assert_frame_equal(now[then.columns], then, rtol=1e-6, check_dtype=False)
