"""Choose a group on the earlier rows of the past, and judge it on all of them."""

from dataclasses import dataclass, field

import numpy as np

from mmm.arrays import Floats, Mask
from mmm.config.geo_test import GeoTestConfig
from mmm.dataset import Finding
from mmm.errors import InputError
from mmm.experiments.comparison import GeoSeries
from mmm.experiments.comparison.anchors import anchor_weights
from mmm.experiments.comparison.blend import blend_for
from mmm.experiments.comparison.placebos import noise_of
from mmm.experiments.comparison.series import size_of
from mmm.experiments.comparison.windows import Window, rehearsals, rehearsed_gaps, stretch_to
from mmm.experiments.design.choice import CandidateGroups
from mmm.experiments.regions import Regions
from mmm.formatting import counted, listed, percent

_UNSEEN = 0.25
_RECENT_DAYS = 91
_CONTROLS_WANTED = 20  # with fewer, the placebos are few and the interval is wide


@dataclass(frozen=True, eq=False)
class DesignLayout:
    """The markets on offer, within the user's limits. Masks are over all markets or rows."""

    regions: Regions
    sales: Floats
    """(markets, rows): adjusted as the reading will be."""
    usable: Mask
    must: Mask
    may: Mask
    past: Mask
    shares: Floats
    """(markets,): of the target."""
    most_share: float
    most_markets: int
    findings: tuple[Finding, ...]
    _candidates: dict[int, CandidateGroups] = field(default_factory=dict)
    _precisions: dict[tuple[bytes, int], "Precision"] = field(default_factory=dict)

    @classmethod
    def of(
        cls, regions: Regions, config: GeoTestConfig, stop: int, buying: Mask | None = None
    ) -> "DesignLayout":
        """From the rows before `stop`. Only markets that are `buying` the channel can be tested."""
        test, design = config.test, config.design
        named, must, spared, controls, left_out = regions.groups(
            {
                "test.markets": test.markets,
                "design.include": design.include,
                "design.spare": design.spare,
                "test.controls": test.controls,
                "test.leave_out": test.leave_out,
            },
            may_overlap=[
                ("test.markets", "design.include"),
                ("test.markets", "design.spare"),
                ("design.spare", "test.controls"),
            ],
        )
        past = regions.past_rows(stop, must, ~left_out)
        usable, findings = regions.usable(~left_out, past, past)
        if (lost := must & ~usable).any():
            raise InputError(
                f"design.include: the target of {listed(regions.names(lost))} never moves. Remove it."
            )
        if usable.sum() < 2:
            raise InputError("A geo test needs two markets with a target in every row. Add markets or rows.")
        may = (
            usable
            & (named if named.any() else True)
            & ~spared
            & ~controls
            & (True if buying is None else buying)
        )
        shares = regions.shares(past)
        # A default must not rule out what the user asked for, nor every test among a few large markets.
        share = design.share
        if "share" not in design.model_fields_set:
            share = max(share, shares[must].sum(), shares[may].min() if may.any() else 0.0)
        count = int(usable.sum())
        usual = max(count // 3, min(count // 2, count - _CONTROLS_WANTED))
        most = design.most_markets or max(usual, int(must.sum()), 1)
        if shares[must].sum() > share or must.sum() > most:
            raise InputError(
                f"design.include has {counted(int(must.sum()), 'market')} with "
                f"{percent(shares[must].sum())} of the target, which is over design.share or "
                "design.most_markets. Raise it, or include fewer."
            )
        return cls(
            regions,
            regions.adjusted(test.adjust_for, usable, past),
            usable,
            must,
            may,
            past,
            shares,
            float(share),
            most,
            tuple(findings),
        )

    @property
    def unseen(self) -> int:
        """The last rows of the past, which the choice doesn't see."""
        return round(_UNSEEN * self.past.sum())

    @property
    def recent(self) -> Mask:
        return self.past & (self.past[::-1].cumsum()[::-1] <= self.regions.calendar.periods_in(_RECENT_DAYS))

    def choose(self, length: int, costs: Floats | None = None) -> Mask | None:
        """The best group for a test of about `length` rows. `costs` (markets,) are shares of a budget."""
        usable, rows = self.usable, np.flatnonzero(self.past)[: -self.unseen]
        if length not in self._candidates:
            sales = self.sales[usable][:, rows]
            # A market that only began to sell in the unseen rows still needs a size.
            sales[~sales.any(axis=1)] = np.finfo(float).eps
            frequency = self.regions.calendar.frequency
            self._candidates[length] = CandidateGroups.build(
                sales, rows, frequency, length, self.must[usable], self.may[usable]
            )
        uses = [self.shares / self.most_share, np.full(len(usable), 1 / self.most_markets)]
        limits = np.array(uses if costs is None else [*uses, costs])
        if (best := self._candidates[length].best(limits[:, usable])) is None:
            return None
        group = np.zeros_like(usable)
        group[usable] = best
        return group

    def precision(self, group: Mask, length: int) -> "Precision":
        """From rehearsals of about `length` rows."""
        if (key := (group.tobytes(), length)) not in self._precisions:
            sales, rows = self.sales[:, self.past], np.flatnonzero(self.past)
            frequency = self.regions.calendar.frequency
            series = GeoSeries.build(sales[group], sales[self.usable & ~group], len(rows), rows, frequency)
            windows = rehearsals(series, length)
            self._precisions[key] = Precision(series, windows, blend_for(windows, None))
        return self._precisions[key]

    def level(self, group: Mask) -> float:
        """The group's recent target in a row."""
        return float(size_of(self.regions.sales[group][:, self.recent]).sum())


@dataclass(frozen=True, eq=False)
class Precision:
    """One set of rehearsals serves every length, so that no length looks better by luck."""

    series: GeoSeries
    windows: list[Window]
    blend: Floats

    def error(self, length: int) -> float:
        """The standard error to expect of a test of `length` rows, as a share of the group's target."""
        series, gaps = self.series, rehearsed_gaps(self.windows, self.blend)
        _, variances = anchor_weights(
            series.times, series.times[-1] + 1 + np.arange(length), series.frequency
        )
        noise = noise_of(series, gaps, stretch_to(variances, self.windows, self.blend), gaps.shape[2], None)
        return noise.standard_error
