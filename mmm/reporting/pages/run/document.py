"""The report as a whole."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

import pandas as pd

from mmm.errors import InputError, MMMError, suggest
from mmm.formatting import counted
from mmm.planning.what_if import Outlook, outlooks
from mmm.reporting.charts.figure import Figure
from mmm.reporting.pages import Block, Bullets, Findings, Page, Row, Section, Table
from mmm.reporting.pages.about import about, days_text
from mmm.reporting.pages.binder import bound
from mmm.reporting.pages.blocks import Picture
from mmm.reporting.pages.explanation import change_section
from mmm.reporting.pages.planner import Planner
from mmm.reporting.pages.run import returns
from mmm.reporting.pages.run.assumptions import assumptions
from mmm.reporting.pages.run.curves import curves_section
from mmm.reporting.pages.run.drivers import drivers_section
from mmm.reporting.pages.run.effects import effects_section
from mmm.reporting.pages.run.fit import fit_section
from mmm.reporting.pages.run.funding import coming_plan
from mmm.reporting.pages.run.markets import markets_section
from mmm.reporting.pages.run.no_spend import answer_without_spend, sections_without_spend
from mmm.reporting.pages.run.one_pager import candidate_figures, consensus_table, one_pager_rows
from mmm.reporting.pages.run.search import search_section
from mmm.reporting.pages.run.summary import Summary
from mmm.reporting.pages.run.view import View
from mmm.results import Run, RunSource, load
from mmm.results.brief import findings_table
from mmm.results.curves import period_table, response_curves

ImageFormat = Literal["png", "svg"]
_MOST_ROWS_ABOVE_WORDS = 8
_IMAGE_WIDTH, _NOTEBOOK_WIDTH = 1120, 940


def report(source: RunSource, model: str | None = None) -> "Report":
    """The report on a run or its folder. `model` is `consensus`, `pareto` or a candidate's id."""
    return Report(load(source, model, needs_spend=False))


@dataclass(frozen=True, eq=False, repr=False)
class Report:
    """Each form of it is built when asked for, and none writes a file."""

    run: Run

    @cached_property
    def funding(self) -> pd.DataFrame:
        """Each paid channel's verdict: over-funded, under-funded, or can't tell."""
        return self._summary.funding

    def page(self, *more: Block) -> Page:
        """The whole report, with any `more` blocks after the answer."""
        if not self.run.dataset.has_spend:
            blocks = [*answer_without_spend(self.run), *more, *sections_without_spend(self.run)]
            return Page(self._title, self._subtitle, blocks, about(self.run))
        run, view = self.run, self._summary.view
        charts = [returns.share_chart(view.funded), returns.evidence_chart(view.funded)]
        sections = [
            self._planner(),
            change_section(run),
            Section(
                "What each channel returned",
                [self._table(), *returns.totals_blocks(run), Row(charts)],
                "Channels",
            ),
            markets_section(run, view),
            curves_section(view, run.parameters),
            effects_section(run, view),
            drivers_section(view, run.controls),
            fit_section(view, run.lift_tests),
            Section("Health checks", [Findings(run.brief.findings)], "Health"),
            search_section(run),
            Section("What the answer assumes", [Bullets(assumptions(run))], "Assumptions"),
        ]
        return Page(self._title, self._subtitle, [*self._answer(), *more, *sections], about(run))

    def html(self) -> str:
        """report.html."""
        return self.page().html()

    def with_pages(self, pages: Mapping[str, str]) -> str:
        """One file with the report, then other pages: each one's `html()`, by a name such as `plan`."""
        others = {name: page for name, page in pages.items() if Path(name).stem != "report"}
        return bound(self._title, {"report": self.html()} | others)

    def answer(self) -> Page:
        """Just the answer and the table of channels. It needs no script, which keeps a notebook small."""
        if not self.run.dataset.has_spend:
            return Page(self._title, self._subtitle, answer_without_spend(self.run), about(self.run))
        return Page(
            self._title, self._subtitle, [*self._answer(is_live=False), self._table()], about(self.run)
        )

    def one_pager(self, format: ImageFormat = "png") -> bytes:
        """The model at a glance, as an image file's content."""
        if format not in ("png", "svg"):
            raise InputError(f'format: "{format}" is unknown. {suggest(format, ["png", "svg"])}')
        run, view = load(self.run), View.of_run(self.run)
        if run.model.draws > 1:
            lines, beside = (
                [self._summary.lead().plain, f"How sure: {self._summary.statements()['How sure']}"],
                None,
            )
        else:
            figures = candidate_figures(run, view)
            lines = [" · ".join(f"{figure.label}: {figure.value}" for figure in figures)]
            view, beside = View.of_candidate(run.model), consensus_table(run)
        lines += [f"Check, {finding.topic.lower()}: {finding.message}" for finding in self.run.warnings]
        figure = Figure(
            one_pager_rows(view, beside),
            self._title,
            [f"{self._subtitle} · {about(run).text}", *lines],
            _IMAGE_WIDTH,
        )
        return figure.png() if format == "png" else figure.svg().encode()

    def workbook(self) -> bytes:
        """The answer, a planning sheet, charts and every table, as an Excel file's content."""
        from mmm.reporting.workbook import workbook

        run, summary = self.run, self._summary
        words = {
            self._title: self._subtitle,
            "Model": about(run).text,
            "The answer": summary.lead().plain,
        } | summary.statements()
        sheets = {
            "Summary": pd.DataFrame(words.items(), columns=["topic", "statement"]),
            "Channels": run.channels.join(self.funding[["chance", "verdict"]]),
            "Markets": run.markets if run.dataset.is_panel else pd.DataFrame(),
            "Quarters": period_table(run.model, "quarter", run.interval_model),
            "Contributions": run.contributions,
            "Response curves": response_curves(run.model),
            "Efficiency": run.efficiency_changes,
            "Funnel": run.funnel,
            "Frequency": run.frequencies,
            "Lift tests": run.lift_tests,
            "Pareto fronts": run.search.front,
            "Health": findings_table(run.brief.findings),
            "Assumptions": pd.DataFrame(assumptions(run).items(), columns=["topic", "statement"]),
        }
        tables = {name: table for name, table in sheets.items() if not table.empty}
        return workbook(tables, summary.view.terms, self._outlooks, self._opening)

    def _repr_html_(self) -> str:
        return self.page().fragment()

    def __repr__(self) -> str:
        return self._summary.lead().plain if self.run.dataset.has_spend else self.run.brief.verdict

    @cached_property
    def _summary(self) -> Summary:
        return Summary(load(self.run), View.of_run(self.run), coming_plan(self.run))

    @cached_property
    def _outlooks(self) -> list[Outlook]:
        """None where no plan can be made: that is no reason to lose the report."""
        try:
            return outlooks(self.run)
        except MMMError:
            return []

    @property
    def _title(self) -> str:
        return f"What media did for {self.run.config.data.target}"

    @property
    def _subtitle(self) -> str:
        dataset = self.run.dataset
        facts = [
            days_text(self.run, dataset.window),
            counted(len(self.run.contributions), dataset.calendar.period_name),
            *[counted(len(dataset.markets), "market")] * dataset.is_panel,
            counted(len(dataset.paid), "paid channel"),
        ]
        return " · ".join(facts)

    def _answer(self, *, is_live: bool = True) -> list[Block]:
        summary = self._summary
        table, terms = summary.view.funded, summary.view.terms
        pair = [returns.return_chart(table, terms), returns.marginal_chart(table, terms, self.funding)]
        charts = Row(pair) if is_live else Picture(Figure([pair], width=_NOTEBOOK_WIDTH))
        words = Bullets(summary.statements())
        return [
            summary.lead(),
            summary.warnings(),
            summary.figures(),
            *((charts, words) if len(table) <= _MOST_ROWS_ABOVE_WORDS else (words, charts)),
        ]

    def _planner(self) -> Section | None:
        if not self._outlooks:
            return None
        return Section("Try another budget", [Planner(self.run, self._outlooks, self._opening)], "Planner")

    @property
    def _opening(self) -> int:
        """The place among the outlooks of the summary's period, with which the planners open."""
        plan = self._summary.plan
        same = (place for place, one in enumerate(self._outlooks) if plan and one.effects.rows == plan.rows)
        return next(same, 0)

    def _table(self) -> Table:
        view = self._summary.view
        return returns.return_table(view.channels, view.terms, self.funding)
