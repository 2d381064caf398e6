"""One model at a glance. The same charts fill the report's picker and an image."""

import math

import pandas as pd

from mmm.formatting import MISSING, amount, percent
from mmm.reporting.pages import Chart, KeyFigure
from mmm.reporting.pages.run.curves import response_chart
from mmm.reporting.pages.run.drivers import waterfall_chart
from mmm.reporting.pages.run.fit import fit_chart
from mmm.reporting.pages.run.returns import compared_chart, return_chart, share_chart
from mmm.reporting.pages.run.view import View
from mmm.results import Run
from mmm.results.tables import channel_table, media_share
from mmm.search.objectives import ERROR_NAMES

_ERROR_MEANINGS = {
    "nrmse": "prediction error",
    "decomp_rssd": "gap between effect and spend shares",
    "mape_lift": "error against lift tests",
}
_MOST_CURVES = 8


def one_pager_rows(view: View, consensus: pd.DataFrame | None, most: int | None = None) -> list[list[Chart]]:
    """Rows of charts for the `most` largest channels. A candidate is shown beside the `consensus` table."""
    table = view.funded.iloc[:most]
    returns = (
        return_chart(table, view.terms)
        if consensus is None
        else compared_chart(table, view.model.id, consensus, "Consensus", view.terms)
    )
    return [
        [returns, *filter(None, [share_chart(table)])],
        [waterfall_chart(view), fit_chart(view)],
        [response_chart(view, _MOST_CURVES, height=140)],
    ]


def consensus_table(run: Run) -> pd.DataFrame | None:
    if run.consensus is None:
        return None
    return run.channels if run.model is run.consensus.model else channel_table(run.consensus.model)


def candidate_figures(run: Run, view: View) -> list[KeyFigure]:
    row = run.search.front.set_index("id").loc[view.model.id].to_dict()
    share = media_share(view.model).value
    return [
        *[KeyFigure("Paid media's share", percent(share), f"of {view.terms.target}")] * math.isfinite(share),
        *(
            KeyFigure(ERROR_NAMES[name], error_text(row[name]), _ERROR_MEANINGS[name])
            for name in errors_of(run)
        ),
        KeyFigure("Lambda", amount(row["lambda"]), "the ridge penalty"),
    ]


def error_text(error: float) -> str:
    return f"{error:.3f}" if math.isfinite(error) else MISSING


def errors_of(run: Run) -> list[str]:
    """The errors that tell this run's models apart. With one channel, every DECOMP.RSSD is 0."""
    applies = {"nrmse": True, "decomp_rssd": (run.channels["spend"] > 0).sum() > 1}
    applies["mape_lift"] = bool(run.dataset.lift_tests and run.search.front["mape_lift"].notna().any())
    return [name for name in ERROR_NAMES if applies[name]]
