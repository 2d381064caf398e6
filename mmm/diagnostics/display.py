"""How a result shows itself: its verdict, its main table and its findings."""

from abc import ABC, abstractmethod
from html import escape

import pandas as pd

from mmm.dataset import Finding
from mmm.formatting import MISSING, amount


class Shown(ABC):
    @property
    @abstractmethod
    def verdict(self) -> str:
        """The answer, in plain words."""

    @abstractmethod
    def _brief(self) -> tuple[pd.DataFrame, tuple[Finding, ...]]:
        """The main table, and the findings."""

    def __repr__(self) -> str:
        table, _ = self._brief()
        return f"{self.verdict}\n{table.to_string(index=False, float_format=amount, na_rep=MISSING)}"

    def _repr_html_(self) -> str:
        table, findings = self._brief()
        items = "".join(
            f"<li><b>{each.status.title()}: {escape(each.topic)}.</b> {escape(each.message)}</li>"
            for each in findings
        )
        cells = table.to_html(index=False, float_format=amount, na_rep=MISSING)
        return f"<p><b>{escape(self.verdict)}</b></p>{cells}<ul>{items}</ul>"
