"""For a result whose brief shows one of its tables as it is."""

from abc import abstractmethod

import pandas as pd

from mmm.dataset import Finding
from mmm.results.brief import Brief, Briefed


class Shown(Briefed):
    @property
    @abstractmethod
    def verdict(self) -> str:
        """The answer, in plain words."""

    @abstractmethod
    def _brief(self) -> tuple[pd.DataFrame, tuple[Finding, ...]]:
        """The main table, and the findings."""

    @property
    def brief(self) -> Brief:
        return Brief.of_table(self.verdict, *self._brief())
