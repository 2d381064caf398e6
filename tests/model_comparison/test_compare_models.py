from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from known_shop import exact_run, fit_shop, shop, shop_run
from typer.testing import CliRunner

import mmm
from mmm.cli.app import build_app
from mmm.dataset import Finding
from mmm.errors import InputError
from mmm.model_comparison.linear_refit import linear_refit
from mmm.output import csv_files, write_files
from mmm.results import model_text


@cache
def blind_run():
    """Without the controls, and from a later date."""
    return fit_shop(controls=[], data={"window": ["2022-04-04", None]})


def scaled(run, factors):
    model = replace(run.model, coefficients=run.model.coefficients * factors)
    changed = replace(run, consensus=replace(run.consensus, model=model))
    vars(changed)["trust"] = shop_run().trust  # such curves no longer fit the data
    return changed


def saved(folder, run):
    folder.mkdir(parents=True)
    (folder / "model.json").write_text(model_text(run))
    return folder


def test_a_model_that_lacks_a_driver_predicts_worse_and_figures_cover_shared_dates():
    result = mmm.compare_models({"blind": blind_run(), "full": shop_run()})
    table = result.tables()["models"].set_index("model")
    assert table["held_out_rank"].to_dict() == {"blind": "worse", "full": "best"}
    assert set(table["held_out_method"]) == {"approximate"}
    floor = 150 * np.sqrt(2 / np.pi) / shop()[0]["revenue"].mean()
    assert 0.8 * floor < table["held_out_error"]["full"] < 2 * floor
    data, truth = (each[13:] for each in shop())
    assert table["roi_of_tv"]["full"] == pytest.approx(
        shop_run().contributions["tv"][13:].sum() / data["tv"].sum()
    )
    true_share = truth[["tv", "search", "radio"]].sum(axis=None) / data["revenue"].sum()
    assert table["media_share"]["full"] == pytest.approx(true_share, rel=0.1)
    assert "Windows" in [finding.topic for finding in result.findings]


def test_the_refit_never_sees_the_target_that_it_predicts():
    model, folds = shop_run().model, [slice(104, 117), slice(117, 130)]
    target = model.dataset.target + 100 * (np.arange(130) >= 117)
    other = replace(model, structure=replace(model.structure, dataset=replace(model.dataset, target=target)))
    np.testing.assert_allclose(linear_refit(other, 0, folds), linear_refit(model, 0, folds), atol=0.5)


def test_decisions_hold_only_where_every_model_agrees():
    run = exact_run()
    result = mmm.compare_models(scaled(run, [9, 14, 0.01]), scaled(run, [9, 0.01, 0.01]))
    table = result.decisions.set_index("channel")
    assert table["budget"].to_dict() == {
        "tv": "more in all",
        "search": "they disagree",
        "radio": "less in all",
    }
    assert table["payback"].to_dict() == {
        "tv": "pays in all",
        "search": "they disagree",
        "radio": "loses in all",
    }
    assert result.notes[0] == "Every model would give more to tv, and less to radio."


def test_a_model_of_other_data_is_labelled_and_left_out(small_run):
    result = mmm.compare_models([small_run, shop_run(), blind_run()])
    assert list(result.models["data"]) == ["another target", "same", "same"]
    assert list(result.models["held_out_rank"].isna()) == [True, False, False]
    assert list(result.decisions["channel"]) == ["tv", "search", "radio"]
    alone = mmm.compare_models(small_run, shop_run())
    assert alone.decisions is None and "none can be called better" in alone.verdict
    assert "Different data" in alone.page().html()


def test_saved_backtests_are_used_only_if_every_model_has_its_own(tmp_path):
    folders = [saved(tmp_path / name, run) for name, run in {"a": shop_run(), "b": blind_run()}.items()]

    def validated(folder, run, miss):
        periods = pd.DataFrame(
            {"variant": "x", "date": shop()[0]["date"][-20:], "actual": 100.0, "predicted": 100 + miss}
        )
        write_files(
            folder,
            "validate",
            csv_files({"validation_backtest": periods, "validation_channels": run.channels}),
        )
        return mmm.compare_models(tmp_path).models

    assert set(validated(folders[0], shop_run(), 9)["held_out_method"]) == {"approximate"}
    assert set(validated(folders[1], blind_run().using("pareto"), 2)["held_out_method"]) == {"approximate"}
    table = validated(folders[1], blind_run(), 2)
    assert list(table["held_out_error"]) == pytest.approx([0.09, 0.02])
    assert list(table["held_out_method"]) == ["backtest"] * 2


def test_a_real_backtest_on_request():
    table = mmm.compare_models(shop_run(), blind_run(), backtest=True).models
    assert list(table["held_out_method"]) == ["backtest"] * 2
    assert table["held_out_periods"].nunique() == 1
    assert table["held_out_error"][0] < 0.5 * table["held_out_error"][1]


def test_the_command_names_models_by_their_folders(tmp_path):
    folders = [
        str(saved(tmp_path / name / "run", run)) for name, run in {"a": shop_run(), "b": blind_run()}.items()
    ]
    done = CliRunner().invoke(build_app(), ["compare-models", *folders], catch_exceptions=False)
    assert "Clearly worse" in done.output
    assert list(pd.read_csv(tmp_path / "a/run/models.csv")["model"]) == folders
    with pytest.raises(InputError, match="different runs"):
        mmm.compare_models(folders[0], f"{folders[0]}/model.json")
    with pytest.raises(InputError, match="missing: "):
        mmm.compare_models(folders[0], tmp_path / "missing")


def test_no_decision_rests_on_a_model_that_failed_a_check():
    failed = replace(shop_run(), findings=(Finding("fail", "Units", "Spend changes its units."),))
    result = mmm.compare_models({"good": shop_run(), "bad": failed})
    assert set(result.decisions["budget"]) == {"not trusted"}
    assert "Units" in result.models["failed"][1] and "bad" in result.verdict.partition("checks fail")[2]
    assert not any("surest" in note for note in result.notes)
