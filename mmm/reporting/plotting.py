"""A result's `plot` method: the charts of its page, one at a time."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from functools import cached_property

from mmm.errors import InputError
from mmm.reporting.pages import Block, Chart, Details, Figure, Page, Row, Section


class Plotted(ABC):
    @abstractmethod
    def page(self) -> Page:
        """The page that its command writes. It shows in a notebook, and `html()` gives the file."""

    @property
    def charts(self) -> list[str]:
        """The titles that `plot` chooses from."""
        return list(self._charts)

    def plot(self, chart: str = "") -> Figure:
        """The first chart whose title starts with these words, or else holds them, in any case.

        It shows in a notebook. `styled` changes its look, and `save` writes it.
        """
        words = chart.casefold()
        for matches in (str.startswith, str.__contains__):
            for title, found in self._charts.items():
                if matches(title.casefold(), words):
                    return Figure([[found]])
        choices = f"Choose from: {'; '.join(self._charts)}." if self._charts else "This result has none."
        raise InputError(f'chart: no title holds "{chart}". {choices}')

    @cached_property
    def _charts(self) -> dict[str, Chart]:
        charts: dict[str, Chart] = {}
        for chart in _charts_in(self.page().blocks):
            charts.setdefault(chart.title, chart)
        return charts


def _charts_in(blocks: Sequence[Block]) -> Iterator[Chart]:
    """A menu's views are left out: their titles don't say which view they belong to."""
    for block in blocks:
        if isinstance(block, Chart):
            yield block
        elif isinstance(block, Section | Row | Details):
            yield from _charts_in(block.blocks)
