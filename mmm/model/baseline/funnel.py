"""Columns such as brand queries, which media moves on the way to the target.

As a control, such a column would take the credit of the channels that drive it. Left out, it would hand its
demand to a channel that is bought by the query. So it is split first: what media drove is dropped, and only
the rest joins the baseline. Each channel's curve then holds its total effect.
"""

from dataclasses import dataclass, replace

import numpy as np

from mmm.arrays import Floats
from mmm.model.baseline.blocks import BaselineColumn, BaselineSetting, Block, Candidates
from mmm.model.baseline.controls import CONTROL
from mmm.model.baseline.doubt import doubt_columns
from mmm.model.baseline.rough_media import rough_media
from mmm.model.baseline.survey import Survey
from mmm.model.baseline.surveyor import Surveyor
from mmm.model.baseline.terms import Term
from mmm.model.scaling import Scaling

COURSE = Block("funnel_course", size=1.0, standardised=True)
FUNNEL = Block("funnel", size=1.0, standardised=True, foreseen=False)
FUNNEL_DOUBT = "funnel_doubt"
_FEWEST_ROWS, _MOST_DOUBTS = 12, 16


@dataclass(frozen=True, eq=False)
class Split:
    """One funnel column in one market, in its own units."""

    course: Floats
    """(the horizon's rows,): its trend, season and events."""
    swings: Floats
    """Likewise: what nothing explains of it."""
    driven: Floats
    """(channels, the data's rows): what each one drove, less its mean."""
    errors: Floats
    """(patterns, channels, the data's rows): how far that may be out, for standard normal weights."""

    @property
    def kept(self) -> Floats:
        """(2, channels, the data's rows): `driven`, and its standard error in each row."""
        return np.stack([self.driven, np.sqrt((self.errors**2).sum(axis=0))])


def split_column(
    setting: BaselineSetting,
    name: str,
    market: int,
    columns: list[BaselineColumn],
    size: Floats,
    given: list[Candidates],
) -> Split:
    """`columns` and `given` are the target's baseline and candidates, which serve here too."""
    dataset, drivers = setting.dataset, setting.config.drivers_of(name)
    drives = np.isin(dataset.channels, drivers)
    own = replace(
        dataset,
        target=np.where(dataset.fitted, dataset.gauges[name], np.nan),
        activity=dataset.activity * drives[:, None],
    )
    fitted, (course, swings) = own.fitted[market], np.zeros((2, len(size)))
    if fitted.sum() < _FEWEST_ROWS or not np.ptp(own.target[market, fitted]):
        nothing = np.zeros(dataset.activity.shape[1:])
        return Split(course, swings, nothing, nothing[None])
    survey = Surveyor(replace(setting, dataset=own), market, columns, size).survey(given, True)
    unit, media = Scaling.of(own, market).unit, rough_media(own, market)
    course = survey.effect_of(columns, market, lambda block: block is not CONTROL)
    swings[np.flatnonzero(fitted)] = survey.misses * unit
    _, covariance = survey.reading_of(survey.media)
    weights, errors = np.zeros(media.shape[:2]), np.zeros((len(covariance), *media.shape[:2]))
    ran = own.active[market]
    weights[ran] = survey.weights[len(survey.design) :].reshape(-1, media.shape[1])
    errors[:, ran] = np.linalg.cholesky(covariance).T.reshape(len(covariance), ran.sum(), media.shape[1])
    return Split(
        course - course[np.flatnonzero(fitted)].mean(),
        swings,
        unit * np.einsum("cl,clr->cr", weights, media),
        unit * np.einsum("pcl,clr->pcr", errors, media),
    )


def funnel_columns(splits: dict[str, list[Split]]) -> list[BaselineColumn]:
    """`splits` has a list over the markets for each name."""
    columns = []
    for name, own in splits.items():
        course, swings = np.stack([each.course for each in own]), np.stack([each.swings for each in own])
        columns.append(BaselineColumn(Term(f"course of {name}", name, COURSE.name), COURSE, course))
        columns.append(BaselineColumn(Term(swings_name(name), name, FUNNEL.name), FUNNEL, swings))
    return columns


def swings_name(column: str) -> str:
    return f"swings of {column}"


def split_doubt(
    setting: BaselineSetting,
    splits: dict[str, list[Split]],
    columns: list[BaselineColumn],
    surveys: list[Survey],
) -> list[BaselineColumn]:
    """What a split got wrong stays in the swings, and reaches the target at their coefficient."""
    names = [column.term.name for column in columns]
    patterns = [
        np.vstack(
            [
                survey.coefficients[names.index(swings_name(name))] * own[market].errors.sum(axis=1)
                for name, own in splits.items()
            ]
        )
        for market, survey in enumerate(surveys)
    ]
    return doubt_columns(
        setting, Block(FUNNEL_DOUBT, size=1.0, foreseen=False), next(iter(splits)), patterns, _MOST_DOUBTS
    )
