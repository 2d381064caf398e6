"""Fit Meridian to the job in a folder. `benchmarks.peers.run` starts this."""

import sys
from pathlib import Path

import numpy as np
from meridian.analysis.analyzer import Analyzer
from meridian.data.data_frame_input_data_builder import DataFrameInputDataBuilder
from meridian.model.model import Meridian
from meridian.model.spec import ModelSpec

from benchmarks.peers.job import CHAINS, DRAWS, SEED, WARM_UP, Job, Posterior, answer_job


def fit(job: Job) -> Posterior:
    table = job.data.assign(time=job.data[job.date].dt.strftime("%Y-%m-%d"))
    builder = DataFrameInputDataBuilder(kpi_type="revenue")
    if job.market:
        table["geo"] = table[job.market]
        if "population" not in table:
            # Meridian needs a measure of each market's size; mean sales is the one at hand.
            table["population"] = table.groupby("geo")[job.target].transform("mean")
        builder = builder.with_population(table)
    builder = builder.with_kpi(table, kpi_col=job.target).with_media(
        table, media_cols=job.channels, media_spend_cols=job.channels, media_channels=job.channels
    )
    if job.controls:
        builder = builder.with_controls(table, control_cols=job.controls)
    inputs = builder.build()

    model = Meridian(input_data=inputs, model_spec=ModelSpec(enable_aks=True, max_lag=job.lags))
    model.sample_posterior(n_chains=CHAINS, n_adapt=WARM_UP, n_burnin=0, n_keep=DRAWS, seed=SEED)

    analyzer = Analyzer(model_context=model.model_context, inference_data=model.inference_data)
    draws = np.asarray(analyzer.incremental_outcome(aggregate_geos=False), dtype=np.float64)
    fitted_channels = inputs.media_channel.to_numpy().tolist()
    draws = draws.reshape(-1, *draws.shape[2:])[..., [fitted_channels.index(name) for name in job.channels]]
    r_hats = np.concatenate([np.ravel(values) for values in analyzer.get_rhat().values()])
    # Parameters that the model holds fixed have no R-hat.
    return Posterior(draws, inputs.geo.to_numpy().tolist(), float(r_hats[np.isfinite(r_hats)].max()))


if __name__ == "__main__":
    answer_job(Path(sys.argv[1]), "google-meridian", fit)
