"""The doubts that `init` acts on, raised about a config that someone wrote."""

from collections.abc import Iterator

import numpy as np

from mmm.arrays import Floats
from mmm.config import Config
from mmm.config.fields import as_tuple
from mmm.dataset import Dataset, Finding
from mmm.inputs.roles.doubts import (
    Doubt,
    Topic,
    costs_of_sales,
    doubts_about_drivers,
    doubts_about_spend,
    too_large_for_money,
)
from mmm.inputs.roles.headers import Header, Kind
from mmm.inputs.roles.history import History
from mmm.inputs.roles.rivals import rivals_spend

_MOST_NAMED = 6
_REMEDIES: dict[Topic, str] = {
    "Counted twice": "That overstates the budget and lowers those channels' ROIs: count it once.",
    "Not money": "An ROI on a count means nothing: make it an `exposure`, or move it to `organic`.",
    "Derived column": "Such a column is no new driver, and takes credit from its sources: remove it.",
    "Outcome as driver": "What results from media or from the target takes media's credit, and so lowers "
    "every ROI. Remove it, unless it is set apart from both.",
    "Not your spend": "A rival's advertising has no ROI of yours: if it is one, move it to `controls`.",
    "Second measure": "It competes with paid media for the same effect: remove it, or make it the channel's "
    "`exposure`.",
}


def doubtful_roles(dataset: Dataset, config: Config) -> Iterator[Finding]:
    """A finding for each kind of doubt."""
    target = config.data.target
    history = _history(dataset, target)
    paid = {name: Header(" ".join(as_tuple(config.media[name].spend)) or name) for name in dataset.paid}
    drivers = {name: Header(config.organic[name].column or name) for name in dataset.organic}
    drivers |= {name: Header(name) for name in dataset.controls if name in history.columns}
    paid, drivers = ({name: each[name] for name in each if history.varies(name)} for each in (paid, drivers))
    doubts = (
        dict(_counts_as_spend(config))
        | ({} if config.data.spend_files else rivals_spend(Header(target), paid))
        | (
            too_large_for_money(history, target, paid)
            if dataset.has_spend and not config.data.spend_files
            else {}
        )
        | costs_of_sales(history, target, paid)
        | doubts_about_spend(history, paid)
        | doubts_about_drivers(history, target, paid, drivers)
    )
    for topic, remedy in _REMEDIES.items():
        if cases := [f"{name} {doubt.reason}" for name, doubt in doubts.items() if doubt.topic == topic]:
            more = f"; and {len(cases) - _MOST_NAMED} more" if len(cases) > _MOST_NAMED else ""
            yield Finding("review", topic, f"{'; '.join(cases[:_MOST_NAMED])}{more}. {remedy}")
    if Header(target).kind in (Kind.EXPOSURE, Kind.SPEND):
        message = f"{target} is named like a measure of media, and not like its result. Check data.target."
        yield Finding("review", "Target", message)


def _history(dataset: Dataset, target: str) -> History:
    columns: dict[str, Floats] = {
        **dict(zip(dataset.channels, dataset.activity.swapaxes(0, 1), strict=True)),
        **(dict(zip(dataset.paid, dataset.spend.swapaxes(0, 1), strict=True)) if dataset.has_spend else {}),
        **{
            name: values.astype(float)
            for name, values in dataset.controls.items()
            if values.dtype.kind == "f"
        },
        target: dataset.target,
    }
    market, row = np.nonzero(dataset.fitted)
    fitted = {name: values[market, row] for name, values in columns.items()}
    return History.of(dataset.calendar.dates[row], market, fitted)


def _counts_as_spend(config: Config) -> Iterator[tuple[str, Doubt]]:
    # A spend file's labels are campaigns' names, in which "Clicks" or "Reach" is an aim.
    if not config.data.spend_files:
        for name, paid in config.media.items():
            for column in () if paid.unit_cost is not None else as_tuple(paid.spend) or (name,):
                if Header(column).kind in (Kind.EXPOSURE, Kind.VOLUME, Kind.FUNNEL, Kind.RATE):
                    yield column, Doubt("Not money", "is used as spend, but is named like a count or a rate")
                elif Header(column).kind is Kind.OTHER_COST:
                    yield column, Doubt("Outcome as driver", "is named like a cost that isn't media")
