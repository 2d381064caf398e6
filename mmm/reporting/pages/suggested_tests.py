"""The page of `mmm suggest-test`."""

import pandas as pd

from mmm.experiments.suggest.suggestions import Suggestions
from mmm.formatting import amount, listed, percent, whole_percent
from mmm.reporting.charts import Series, bars
from mmm.reporting.pages.about import about
from mmm.reporting.pages.blocks import Block, Bullets, Details, Findings, KeyFigure, KeyFigures, Lead, Row
from mmm.reporting.pages.page import Page, Section
from mmm.reporting.pages.table import Table
from mmm.reporting.palette import GREY
from mmm.results.brief import Column
from mmm.results.terms import Terms


def suggestions_page(suggestions: Suggestions) -> Page:
    terms, best = Terms.of(suggestions.run.structure), suggestions.by_channel
    top = best.iloc[0]
    figures = [
        KeyFigure("Expected gain", amount(top["gain"]), f"of {terms.target} a year"),
        KeyFigure("Given up", amount(top["given_up"]), f"once, for {amount(top['spend'])} less spend"),
        KeyFigure("Doubt removed", percent(top["narrowing"]), f"about {top['channel']}"),
        KeyFigure(
            "Worth of certainty", amount(suggestions.value_of_certainty), "a year: the most any testing adds"
        ),
    ]
    gains = bars(
        "What testing each channel is worth",
        best["channel"],
        [Series("", best["gain"])],
        note=f"The {terms.target} that a better split should add each year.",
    )
    costs = bars(
        "What that test costs",
        best["channel"],
        [Series("", best["given_up"], color=GREY)],
        note=f"The {terms.target} given up, carryover included.",
    )
    ranking: list[Block] = [
        Row([gains, costs]),
        _tests(best, terms, "Each channel's most useful test"),
        Details(f"All {len(suggestions.tests)} tests", [_tests(suggestions.tests, terms, "")]),
    ]
    return Page(
        "Which lift test to run next",
        f"{terms.target}: ranked by what each result should add to next year's budget decision",
        [
            Lead(suggestions.verdict),
            None if suggestions.run.trust.failed else KeyFigures(figures),
            Findings(suggestions.findings),
            Section("The ranking", ranking),
            Section("How the tests are valued", [_method(suggestions, terms)]),
        ],
        about(suggestions.run),
    )


def _tests(tests: pd.DataFrame, terms: Terms, title: str) -> Table:
    columns = [
        Column("Channel", tests["channel"]),
        Column("Start", tests["start"].dt.strftime("%Y-%m-%d")),
        Column(f"{terms.period.title()}s", tests["periods"], "{:d}".format),
        Column("Withheld", tests["withheld"], percent),
        Column("Spend freed", tests["spend"], amount),
        Column("Expected lift", tests["expected_lift"], amount),
        Column("Standard error", tests["standard_error"], amount),
        Column("Power", tests["power"], whole_percent),
        Column("Doubt removed", tests["narrowing"].round(3), percent),
        Column("Net cost", tests["net_cost"], amount),
        Column("Gain a year", tests["gain"], amount),
        Column("Pays in two years", tests["pays"].map({True: "yes", False: "no"})),
    ]
    return Table(
        columns,
        title,
        "The net cost credits the freed spend with what it would earn elsewhere." if title else "",
    )


def _method(suggestions: Suggestions, terms: Terms) -> Bullets:
    least, most = suggestions.bounds
    precision = (
        "The model's unexplained noise, summed over the time measured. A real control adds its own error."
    )
    if suggestions.regional:
        precision = (
            f"From rehearsals on the regional data, in {listed(suggestions.regional.markets, most=30)}."
        )
    elif suggestions.error is not None:
        precision = (
            f"As stated: {percent(suggestions.error)} of the held-out {terms.target} over the time measured."
        )
    return Bullets(
        {
            "The decision": f"Split a year's {amount(suggestions.budget)} between the channels, each within "
            f"{least:g} to {most:g} times today's spend. On what is known now, the default plan counts "
            f"on adding {amount(suggestions.gain_without_test)}.",
            "A test's gain": "For each result that it might give, "
            "the consensus is updated and the budget split "
            "again, as cautiously as `mmm allocate` does. The gain is what those plans add, on average, to "
            "the plan made without it. A test that "
            "can't change the plan is worth nothing here, however much it teaches.",
            "Timing": "Spend is taken to follow today's plan. "
            "A test starts when the channel is next well on air, clear of sales peaks and blackout dates, "
            f"and is measured until {suggestions.tests['cooldown'].iloc[0]} days after spend is restored.",
            "Precision": precision,
            "Afterwards": "For a regional test, `mmm design-test` lays it out and `mmm read-test` reads it. "
            "Add the result to lift_tests, and refresh the model.",
        }
    )
