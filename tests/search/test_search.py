"""The whole search, under each of its settings."""

import random
import threading

import numpy as np
import pandas as pd
import pytest
from small_markets import TRUE_ROI, market, settings

from mmm.config import load_config
from mmm.config.fitting import SearchConfig
from mmm.errors import InputError
from mmm.inputs import read_dataset
from mmm.model import Structure
from mmm.results.tables import channel_table, contribution_table
from mmm.search import search
from mmm.search.optimizer import minimize
from mmm.side_process import side_process

TABLE = market()
FIXED = {"adstock": {"theta": 0.3}, "saturation": {"alpha": 1.2, "gamma": 0.6}}
# About twice what the table supports, so that fit and lift error pull apart.
LIFT_TEST = {"channel": "search", "start": "2022-06-06", "end": "2022-08-28", "lift": 25_000}


def searched(starts=None, table=TABLE, **sections):
    config = load_config(settings(**sections))
    return search(Structure.build(config, read_dataset(config, table)), starts=starts)


def selected(found):
    return found.front.set_index("id").loc[found.selected]


@pytest.fixture(scope="module")
def polished():
    return searched(search={"iterations": 150, "trials": 2, "polish": True})


def test_the_selected_model_is_near_the_truth():
    found = searched(objectives={"decomp_rssd": 0}, search={"iterations": 2000})
    np.testing.assert_allclose(
        channel_table(found.model(found.selected))["roi"], list(TRUE_ROI.values()), rtol=0.15
    )


def test_a_candidates_errors_describe_its_model(polished):
    for row in polished.front.iloc[::20].itertuples():
        model = polished.model(row.id)
        fit, shares = contribution_table(model), channel_table(model)
        rmse = np.sqrt(((fit["actual"] - fit["predicted"]) ** 2).mean())
        assert row.nrmse == pytest.approx(rmse / np.ptp(fit["actual"]))
        assert row.decomp_rssd == pytest.approx(
            np.linalg.norm(shares["effect_share"] - shares["spend_share"])
        )


def test_a_candidates_row_is_enough_to_fit_it_again(polished):
    row = selected(polished)
    media = {
        name: {
            "adstock": {"theta": row[f"{name}_theta"]},
            "saturation": {"alpha": row[f"{name}_alpha"], "gamma": row[f"{name}_gamma"]},
        }
        for name in TRUE_ROI
    }
    again = searched(media=media, ridge={"lambda": row["lambda"]}, search={"polish": True, "trials": 3})
    assert again.evaluated == 1
    np.testing.assert_allclose(again.models.coefficients, polished.model(row.name).coefficients, rtol=1e-9)


def test_each_cluster_has_one_winner_and_the_best_is_selected(polished):
    front = polished.front
    best_of_each = front.loc[front.groupby("cluster")["score"].idxmin(), "id"]
    assert polished.winners == list(best_of_each)
    assert 3 <= len(polished.winners) <= 10
    assert polished.selected == polished.winners[0]
    assert polished.candidates["id"].is_unique
    assert selected(polished)["front"] == 1


def test_clusters_on_request():
    by_roi, by_settings = (
        searched(search={"clusters": 4, "cluster_by": by}) for by in ("roi", "hyperparameters")
    )
    assert len(by_roi.winners) == len(by_settings.winners) == 4
    assert not by_roi.front["cluster"].equals(by_settings.front["cluster"])


def test_the_polish_only_adds_to_the_trials_and_improves_on_them(polished):
    plain = searched(search={"iterations": 150, "trials": 2, "polish": False})
    assert plain.evaluated == 300
    both = plain.candidates.merge(polished.candidates, on="id")
    assert len(both) == 300 and both["nrmse_x"].equals(both["nrmse_y"])
    for objective in ("nrmse", "decomp_rssd"):
        assert polished.candidates[objective].min() < plain.candidates[objective].min()


def test_ranges_are_kept_and_fixed_values_stay():
    tv = {
        "adstock": {"kind": "weibull_pdf", "shape": [2, 3], "scale": 4},
        "saturation": {"gamma": [0.4, 0.5]},
    }
    media = {"tv": tv, "radio": {"adstock": "none", "saturation": "none"}}
    tried = searched(media=media, ridge={"lambda": [5, 50]}).candidates
    for name, (low, high) in {"tv_shape": (2, 3), "tv_gamma": (0.4, 0.5), "lambda": (5, 50)}.items():
        assert tried[name].between(low, high).all() and np.ptp(tried[name]) > (high - low) / 3
    assert (tried["tv_scale"] == 4).all()
    assert not tried.columns.str.startswith("radio").any()


def test_searched_penalty_factors_are_the_ones_fitted():
    media = dict.fromkeys(TRUE_ROI, FIXED)
    found = searched(media=media, ridge={"penalty": [0, 1], "lambda": 500})
    row = selected(found)
    assert all(found.candidates[f"{name}_penalty"].nunique() > 10 for name in [*TRUE_ROI, "price"])
    again = searched(
        media={name: FIXED | {"penalty": row[f"{name}_penalty"]} for name in TRUE_ROI},
        controls={"price": {"penalty": row["price_penalty"]}},
        ridge={"lambda": 500},
    )
    np.testing.assert_allclose(again.models.coefficients, found.model(found.selected).coefficients, rtol=1e-9)


def test_validation_scores_later_rows_and_the_model_then_gets_them_all():
    sections = {"media": dict.fromkeys(TRUE_ROI, FIXED), "ridge": {"lambda": 20}, "baseline": "none"}
    split, whole = searched(search={"train_size": 0.6}, **sections), searched(**sections)
    np.testing.assert_allclose(split.models.coefficients, whole.models.coefficients)
    shocked = TABLE.assign(revenue=TABLE["revenue"] + 3000 * (TABLE.index >= 90))
    before, after = selected(split), selected(searched(table=shocked, search={"train_size": 0.6}, **sections))
    assert (after["nrmse_train"], after["nrmse"]) == pytest.approx((before["nrmse_train"], before["nrmse"]))
    assert after["nrmse_test"] > 2 * before["nrmse_test"]


@pytest.mark.parametrize("objective", ["nrmse", "decomp_rssd", "mape_lift"])
def test_one_objective_alone_is_minimised(objective):
    off = {"nrmse": 0, "decomp_rssd": 0, "mape_lift": 0}
    found = searched(
        objectives=off | {objective: 1}, lift_tests=[LIFT_TEST], search={"polish": objective == "nrmse"}
    )
    assert selected(found)[objective] == pytest.approx(found.candidates[objective].min(), abs=1e-11)


def test_weights_tilt_the_choice():
    for_fit, for_shares = (
        selected(searched(objectives={name: 10}, search={"iterations": 300}))
        for name in ("nrmse", "decomp_rssd")
    )
    assert for_fit["nrmse"] < for_shares["nrmse"]
    assert for_fit["decomp_rssd"] > for_shares["decomp_rssd"]


def test_a_lift_test_pulls_the_model_its_way():
    on, off = (
        selected(
            searched(lift_tests=[LIFT_TEST], objectives={"mape_lift": weight}, search={"iterations": 300})
        )
        for weight in (1, 0)
    )
    assert on["mape_lift"] < off["mape_lift"] - 0.05


def test_objectives_that_cannot_apply_are_refused():
    with pytest.raises(InputError, match="none that is on applies"):
        searched(media=["tv"], objectives={"nrmse": 0})


@pytest.mark.parametrize(
    ("iterations", "trials", "polish"), [(1, 1, False), (1, 1, True), (2, 3, False), (31, 1, False)]
)
def test_tiny_budgets(iterations, trials, polish):
    found = searched(search={"iterations": iterations, "trials": trials, "polish": polish})
    assert (found.candidates["trial"] > 0).sum() == iterations * trials
    assert np.isfinite(channel_table(found.model(found.selected))["roi"]).all()


@pytest.mark.parametrize("optimizer", ["TwoPointsDE", "Powell", "CMA"])
def test_a_single_dimension(optimizer):
    found = searched(
        media={"tv": FIXED}, search={"optimizer": optimizer, "polish": optimizer == "TwoPointsDE"}
    )
    assert selected(found)["lambda"] < found.candidates["lambda"].quantile(0.9)


# A population, two sequential ones in threads, and two that draw from numpy's global generator.
@pytest.mark.parametrize(
    "optimizer", ["TwoPointsDE", "CMA", "Cobyla", "RPowell", "DSproba", "XLognormalDiscreteOnePlusOne"]
)
def test_any_optimiser_repeats_itself_and_leaves_nothing_behind(optimizer, monkeypatch):
    threads, before = set(threading.enumerate()), (np.random.get_state()[1].copy(), random.getstate())
    for name in ("numpy.random.seed", "random.seed"):
        monkeypatch.setattr(name, None)
    results = [searched(search={"optimizer": optimizer, "iterations": 70}).candidates for _ in range(2)]
    pd.testing.assert_frame_equal(*results)
    assert results[0]["nrmse"].nunique() > 10
    assert set(threading.enumerate()) <= threads
    assert (np.random.get_state()[1] == before[0]).all()
    assert random.getstate() == before[1]


# Two whose surrogate model fails on numpy 2.4, and two that wrongly claim to take batches.
@pytest.mark.parametrize("optimizer", ["NGOpt", "pCarola6", "BAR4", "DS9"])
def test_optimisers_that_fail_in_nevergrad_itself_find_a_bowls_bottom(optimizer):
    def bowl(points):
        return ((points - 0.3) ** 2).sum(axis=1, keepdims=True)

    settings = SearchConfig(optimizer=optimizer, iterations=120)
    points, errors = minimize(settings, 0, np.empty((0, 2)), bowl, np.ravel)
    assert len(points) == 120
    np.testing.assert_allclose(points[errors.argmin()], 0.3, atol=0.05)


def test_the_default_optimiser_gives_the_same_in_a_side_process():
    here = searched().candidates
    with side_process() as process:
        there = searched().candidates
        assert not process.is_open
    pd.testing.assert_frame_equal(here, there)


def test_an_unknown_optimiser_gets_the_nearest_name():
    with pytest.raises(InputError, match='Did you mean "TwoPointsDE"'):
        searched(search={"optimizer": "TwoPointDE"})


def test_an_optimiser_that_lacks_its_package_is_named(monkeypatch, tmp_path):
    (tmp_path / "fcmaes.py").write_text("raise ImportError")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(InputError, match=r'"FCMA" failed.*fcmaes.*Install the package'):
        searched(search={"optimizer": "FCMA"})


@pytest.mark.parametrize("optimizer", ["TwoPointsDE", "EDA", "Powell"])
def test_an_earlier_front_is_tried_first(polished, optimizer):
    found = searched(polished.front, search={"optimizer": optimizer, "iterations": 40})
    first = found.candidates.set_index("id").loc["t1-1"]
    assert first["nrmse"] == pytest.approx(polished.front["nrmse"].iloc[0])


@pytest.mark.parametrize("ridge", [{}, {"intercept": "none", "penalty": [0.1, 1]}, {"l1_ratio": 0.5}])
def test_the_glmnet_library_gives_the_same_search(ridge):
    pytest.importorskip("glmnetpp", reason="the extra [glmnet] is not installed")
    ours, theirs = (searched(ridge=ridge | {"solver": solver}) for solver in ("builtin", "glmnet"))
    pd.testing.assert_frame_equal(ours.candidates, theirs.candidates, rtol=1e-5, atol=1e-6)
    np.testing.assert_allclose(ours.models.coefficients, theirs.models.coefficients, rtol=1e-5)
