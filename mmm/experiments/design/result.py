"""A designed geo test, and its tables."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from mmm.config.geo_test import GeoTestConfig
from mmm.dataset import Finding
from mmm.experiments.design.findings import design_findings, design_verdict
from mmm.experiments.design.options import Menu, Option
from mmm.formatting import amount, listed, percent, whole_percent
from mmm.results.brief import Brief, Briefed, Column, date_column

_MOST_NAMED = 30


@dataclass(frozen=True, eq=False, repr=False)
class GeoDesign(Briefed):
    menu: Menu
    chosen: Option
    considered: list[Option]
    notes: tuple[Finding, ...] = ()

    @property
    def tested(self) -> list[str]:
        return self.menu.layout.regions.names(self.chosen.group)

    @property
    def markets(self) -> pd.DataFrame:
        """Each market's group, and its share of the target."""
        layout, group = self.menu.layout, self.chosen.group
        groups = layout.regions.labels(group, layout.usable & ~group)
        return pd.DataFrame({"market": layout.regions.markets, "group": groups, "share": layout.shares})

    @cached_property
    def options(self) -> pd.DataFrame:
        """Every test considered, the chosen one first."""
        others = (option for option in self.considered if option is not self.chosen)
        return pd.DataFrame([self._row(option) for option in (self.chosen, *others)])

    @property
    def config(self) -> GeoTestConfig:
        """What `read_test` needs once the test has run."""
        config, chosen = self.menu.config, self.chosen
        test = config.test.model_dump(
            include={"cooldown", "channel", "leave_out", "adjust_for", "spend", "effect"},
            exclude_defaults=True,
        )
        test |= {"markets": self.tested, "start": chosen.span.start, "end": chosen.span.end}
        test["added" if chosen.change > 0 else "withheld"] = abs(chosen.change)
        # A window that ended the past would hide the test.
        data = config.data.model_copy(update={"window": (config.data.window[0], None)})
        return GeoTestConfig.model_validate({"data": data, "test": test})

    @property
    def verdict(self) -> str:
        return design_verdict(self.menu, self.chosen)

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        layout, outlook = self.menu.layout, self.menu.outlook
        own = (*self.notes, *design_findings(self.menu, self.chosen))
        return (*own, *(outlook.findings if outlook else ()), *layout.findings, *layout.regions.findings)

    def tables(self) -> dict[str, pd.DataFrame]:
        """Every table, by its file's stem."""
        return {"test_design": self.markets, "test_options": self.options}

    def _row(self, option: Option) -> dict[str, Any]:
        return {
            "chosen": option is self.chosen,
            "start": pd.Timestamp(option.span.start),
            "end": pd.Timestamp(option.span.end),
            "periods": option.span.periods,
            "cooldown": option.span.cooldown,
            "spend_change": option.change,
            "markets": int(option.group.sum()),
            "share": self.menu.layout.shares[option.group].sum(),
            "standard_error": option.standard_error,
            "detectable_effect": option.detectable,
            "detectable_share": option.detectable / option.target,
            "detectable_roi": option.detectable / option.spend,
            "expected_lift": option.lift,
            "power": option.power,
            "spend": option.spend,
            "given_up": option.whole if option.change < 0 else np.nan,
        }

    @property
    def brief(self) -> Brief:
        options = self.options
        columns = [
            date_column("Start", options["start"]),
            Column(f"{self.menu.calendar.period_name.title()}s", options["periods"], "{:d}".format),
            Column("Spend", options["spend_change"], lambda change: percent(change, signed=True)),
            Column("Markets", options["markets"], "{:d}".format),
            Column("Detectable", options["detectable_share"], percent),
            Column("Power", options["power"], whole_percent),
            Column("Money moved", options["spend"], amount),
            Column("Given up", options["given_up"], amount),
        ]
        notes = [f"Markets to test: {listed(self.tested, most=_MOST_NAMED)}."]
        return Brief(
            self.verdict, columns, self.findings, "The chosen test, then the others considered", notes
        )
