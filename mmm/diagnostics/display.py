"""How a result shows itself: its verdict, its main table and its findings."""

from abc import ABC, abstractmethod

import pandas as pd

from mmm.dataset import Finding
from mmm.planning.display import brief_html, brief_text


class Shown(ABC):
    @property
    @abstractmethod
    def verdict(self) -> str:
        """The answer, in plain words."""

    @abstractmethod
    def _brief(self) -> tuple[pd.DataFrame, tuple[Finding, ...]]:
        """The main table, and the findings."""

    def __repr__(self) -> str:
        return brief_text(self.verdict, self._brief()[0])

    def _repr_html_(self) -> str:
        return brief_html(self.verdict, *self._brief())
