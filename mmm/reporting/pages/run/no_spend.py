"""The report of a run whose channels have exposure and no spend: contributions, and no return."""

from mmm.reporting.pages import Block, Findings, Lead, Section, Table
from mmm.reporting.pages.run.drivers import drivers_section
from mmm.reporting.pages.run.fit import fit_section
from mmm.reporting.pages.run.view import View
from mmm.results import Run


def answer_without_spend(run: Run) -> list[Block]:
    warnings = Findings(run.warnings) if run.warnings else None
    return [Lead(run.brief.verdict), warnings, Table(run.brief.columns)]


def sections_without_spend(run: Run) -> list[Block]:
    view = View.of_run(run)
    health = Section("Health checks", [Findings(run.brief.findings)], "Health")
    return [drivers_section(view, run.controls), fit_section(view, run.lift_tests), health]
