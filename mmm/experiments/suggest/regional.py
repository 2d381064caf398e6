"""The markets in which a suggested test would run, and how precisely it could be read there."""

from dataclasses import dataclass

import numpy as np

from mmm.arrays import Mask
from mmm.config.geo_test import MOST_DRIVERS, ExperimentConfig, GeoTestConfig, GeoTestSource, load_geo_test
from mmm.errors import InputError
from mmm.experiments.comparison.drivers import most_drivers
from mmm.experiments.design.layout import DesignLayout, Precision
from mmm.experiments.design.sizing import widened
from mmm.experiments.regions import Regions, read_regions
from mmm.inputs import TableSource
from mmm.results import Run

# With fewer, a panel's own model is a better yardstick than its other markets.
_FEWEST_MARKETS = 4
_OF_THE_MODEL_ALONE = {"path", "window", "population", "spend_file", "controls_file"}


@dataclass(frozen=True, eq=False)
class Regional:
    config: GeoTestConfig
    layout: DesignLayout
    group: Mask
    precision: Precision

    @classmethod
    def of(
        cls, run: Run, source: GeoTestSource | None, table: TableSource | None, days: float
    ) -> "Regional | None":
        """From a geo test's file or else a panel's own rows, for a test of about so many days."""
        if source is not None:
            config = load_geo_test(source)
            return cls._chosen(config, read_regions(config, table), days)
        regions = Regions.of(run.dataset, None)
        if np.isfinite(regions.sales[:, regions.known.stop - 1]).sum() < _FEWEST_MARKETS:
            return None
        # With no file named, the design is made on the run's own rows, wherever its files now are.
        own = run.config.data.model_dump(exclude_defaults=True, exclude=_OF_THE_MODEL_ALONE)
        own |= {"date_marks": "end"} if regions.calendar.marks == "end" else {}
        config = GeoTestConfig.model_validate({"data": own})
        try:
            plain = DesignLayout.of(regions, config, regions.now)
        except InputError:  # its markets share too few rows
            return None
        most = min(most_drivers(int(plain.usable.sum()), int(plain.past.sum())), MOST_DRIVERS)
        test = ExperimentConfig(adjust_for=tuple(regions.drivers)[:most])
        return cls._chosen(config.model_copy(update={"test": test}), regions, days)

    @property
    def markets(self) -> list[str]:
        return self.layout.regions.names(self.group)

    @property
    def share(self) -> float:
        return float(self.layout.shares[self.group].sum())

    def error(self, days: float) -> float:
        """The standard error of a lift that is measured over so many days, as a share of the target."""
        return self.precision.error(self.layout.regions.calendar.periods_in(days))

    def widened(self, days: float) -> "Regional":
        return self._within(*widened(self.config, self.layout), days)

    @classmethod
    def _chosen(cls, config: GeoTestConfig, regions: Regions, days: float) -> "Regional":
        return cls._within(config, DesignLayout.of(regions, config, regions.known.stop), days)

    @classmethod
    def _within(cls, config: GeoTestConfig, layout: DesignLayout, days: float) -> "Regional":
        if (group := layout.choose(length := layout.regions.calendar.periods_in(days))) is None:
            raise InputError(
                "regions: no market can be tested within its limits. Raise design.share, or spare fewer."
            )
        return cls(config, layout, group, layout.precision(group, length))
