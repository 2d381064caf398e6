"""Fit PyMC-Marketing to the job in a folder. `benchmarks.peers.run` starts this."""

import sys
from pathlib import Path

import arviz as az
import numpy as np
import pandas as pd
import xarray as xr
from pymc_extras.prior import Prior
from pymc_marketing.mmm import MMM, GeometricAdstock, LogisticSaturation

from benchmarks.peers.job import CHAINS, DRAWS, SEED, WARM_UP, Job, Posterior, answer_job


def fit(job: Job) -> Posterior:
    dims = (job.market,) if job.market else ()
    features = job.data[[job.date, *dims, *job.channels, *job.controls]].copy()
    features["trend"] = (features[job.date] - features[job.date].min()).dt.days
    controls = [*job.controls, "trend"]
    features[controls] = (features[controls] - features[controls].mean()) / features[controls].std()
    target = job.data[job.target]

    model = MMM(
        date_column=job.date,
        target_column=job.target,
        channel_columns=job.channels,
        control_columns=controls,
        dims=dims,
        yearly_seasonality=2,
        **_transforms(job),
    )
    model.build_model(features, target)
    if job.lift_tests is not None:
        model.add_lift_test_measurements(_lift_measurements(job.lift_tests, job.days_per_period))
    model.fit(
        features,
        target,
        chains=CHAINS,
        tune=WARM_UP,
        draws=DRAWS,
        nuts_sampler="nutpie",
        random_seed=SEED,
        progressbar=False,
    )

    scaled = model.idata.posterior["channel_contribution"].sum("date")
    totals = (scaled * model.get_scales_as_xarray()["target_scale"]).sel(channel=job.channels)
    markets = totals[job.market].to_numpy().tolist() if job.market else ["national"]
    draws = totals.transpose("chain", "draw", *dims, "channel").to_numpy()
    r_hat = az.rhat(model.idata, var_names=[variable.name for variable in model.model.free_RVs])
    worst_r_hat = max(float(values.max()) for values in r_hat.data_vars.values())
    return Posterior(draws.reshape(-1, len(markets), len(job.channels)), markets, worst_r_hat)


def _transforms(job: Job) -> dict[str, object]:
    spend = job.data[job.channels].sum().to_numpy()
    scale = xr.DataArray(len(spend) * spend / spend.sum(), coords={"channel": job.channels})
    if job.market is None:
        beta = Prior("HalfNormal", sigma=scale, dims="channel")
        return {
            "adstock": GeometricAdstock(l_max=job.lags),
            "saturation": LogisticSaturation(priors={"beta": beta}),
        }
    # Markets share carryover and curvature, and their strengths are partly pooled.
    beta = Prior(
        "Normal",
        mu=Prior("Normal", mu=np.log(0.2 * scale), sigma=1.0, dims="channel"),
        sigma=Prior("HalfNormal", sigma=0.5, dims="channel"),
        dims=(job.market, "channel"),
        centered=False,
        transform="exp",
    )
    decay = Prior("Beta", alpha=1, beta=3, dims="channel")
    curvature = Prior("Gamma", alpha=3, beta=1, dims="channel")
    return {
        "adstock": GeometricAdstock(l_max=job.lags, priors={"alpha": decay}),
        "saturation": LogisticSaturation(priors={"beta": beta, "lam": curvature}),
    }


def _lift_measurements(tests: pd.DataFrame, days_per_period: float) -> pd.DataFrame:
    """PyMC-Marketing takes a test as a step along the saturation curve, so totals become means per period."""
    periods = (((tests["end"] - tests["start"]).dt.days + 1) / days_per_period).round()
    return pd.DataFrame(
        {
            "channel": tests["channel"],
            "x": 0.0,
            "delta_x": tests["spend"] / periods,
            "delta_y": tests["lift"] / periods,
            "sigma": tests["standard_error"] / periods,
        }
    )


if __name__ == "__main__":
    answer_job(Path(sys.argv[1]), "pymc-marketing", fit)
