"""The planner's markup. Its script fills in whatever has a `data-show`."""

from dataclasses import dataclass

import numpy as np
from markupsafe import Markup

from mmm.formatting import length
from mmm.planning.allocation.scenario import Scenario
from mmm.planning.what_if import MOST_MULTIPLE, Outlook
from mmm.reporting.markup import data_script, joined, tag
from mmm.reporting.pages.about import days_text
from mmm.reporting.pages.blocks import Findings, Note
from mmm.reporting.pages.planner.data import planner_data
from mmm.results import Run
from mmm.results.terms import Terms
from mmm.results.trust import ChannelTrust


@dataclass(frozen=True, eq=False)
class Planner:
    run: Run
    outlooks: list[Outlook]
    opening: int
    """The place of the one that it opens with."""

    def __html__(self) -> str:
        run, terms = self.run, Terms.of(self.run.structure)
        trust = list(run.trust.channels.values())
        order = np.argsort(-self.outlooks[-1].today, kind="stable").tolist()
        rows = (_channel(place, run.dataset.paid[place], trust[place], terms) for place in order)
        headings = ("Channel", "Budget", "", "Change", terms.measure, f"Marginal {terms.measure}", "Lock")
        live = tag(
            "div",
            data_script(planner_data(run, self.outlooks)),
            self._settings(terms),
            tag("p", class_="warning", data_show="warning"),
            _actions(),
            tag("div", _figures(terms), tag("p", data_show="message", role="status"), class_="answer"),
            tag(
                "div",
                tag(
                    "div", *(tag("span", text) for text in headings), class_="lever heads", aria_hidden="true"
                ),
                _total(),
                *rows,
            ),
            tag(
                "figure",
                tag("h3", "Scenarios"),
                tag("div", tag("table"), class_="scroll"),
                class_="kept",
                hidden="",
            ),
            self._small_print(terms),
            class_="planner",
        )
        warning = Findings(run.trust.findings()) if run.trust.failed else None
        return joined(
            warning, live, tag("noscript", Note("The planner needs JavaScript, which is off here."))
        )

    def _settings(self, terms: Terms) -> Markup:
        options = (
            tag(
                "option",
                f"Next {length(len(one.dates), terms.period)}: ",
                days_text(self.run, one.effects.rows),
                selected="" if place == self.opening else None,
            )
            for place, one in enumerate(self.outlooks)
        )
        margin = "" if terms.margin is None else f"{terms.margin.value * (1 if terms.is_cost else 100):.10g}"
        return tag(
            "div",
            tag("label", tag("span", "Period"), tag("select", *options, name="period", autocomplete="off")),
            tag(
                "label",
                tag("span", "One conversion earns" if terms.is_cost else "Margin, in %"),
                _input("text", "margin", value=margin, inputmode="decimal"),
            ),
            class_="settings",
        )

    def _small_print(self, terms: Terms) -> Note:
        least, most = Scenario().bounds
        markets = " and markets" * self.run.dataset.is_panel
        return Note(
            "Today's plan repeats last year's spend, unless a channel has since stopped or moved far. "
            f"Each channel's budget is spread over the dates{markets} as today's is. The mark on a slider is "
            "today's budget; outside the blue stretch, some period would spend more or less than ever "
            f"before. The total and the {terms.measure} take the model at its word. The gain, profit and "
            "chance allow that it may be wrong, and count what the spend buys after these dates too. The "
            "best split keeps the total, and any channel that is locked or has low trust. It moves the "
            f"others as far as the evidence carries, within {least:g} to {most:g} times today's. "
            f"To see a saved plan {terms.period} by {terms.period}, run "
            "`mmm forecast DIR --plan plan.csv`."
        )


def _figures(terms: Terms) -> Markup:
    labels = {
        "target": f"Total {terms.target}",
        "gain": "Gain over today",
        "profit": "Change in profit",
        "roi": f"{terms.measure} of this spend",
        "chance": "Chance of a gain",
    }
    cells = (
        tag(
            "div",
            tag("dt", label),
            tag("dd", tag("b", data_show=name), tag("span", data_show=f"{name}-note")),
        )
        for name, label in labels.items()
    )
    return tag("dl", *cells, class_="figures")


def _total() -> Markup:
    hold = tag("label", _input("checkbox", "lock", aria_label="Lock the total"))
    parts = *_sliders("Total budget"), tag("span", data_show="change"), tag("span"), tag("span"), hold
    return tag("div", tag("div", tag("strong", "Total budget")), *parts, class_="lever total")


def _channel(place: int, name: str, trust: ChannelTrust, terms: Terms) -> Markup:
    is_doubted = trust.grade in ("low", "medium")
    flags = [
        tag("em", f"{trust.grade} trust".capitalize(), title=trust.reason, class_=trust.grade)
    ] * is_doubted
    return tag(
        "div",
        tag("div", tag("strong", name), *flags, tag("em", "Untried spend", data_show="untried", hidden="")),
        *_sliders(name),
        tag("span", data_show="change"),
        tag("span", data_show="roi", data_label=terms.measure),
        tag("span", data_show="marginal", data_label="Marginal"),
        tag("label", _input("checkbox", "lock", aria_label=f"Lock {name}")),
        class_="lever",
        data_channel=place,
    )


def _sliders(name: str) -> tuple[Markup, Markup]:
    return (
        _input("range", "slider", min=0, max=round(100 * MOST_MULTIPLE), step=1, aria_label=name),
        _input("text", "budget", aria_label=f"{name}, as an amount"),
    )


def _actions() -> Markup:
    labels = {
        "split": "Find the best split",
        "reset": "Back to today",
        "keep": "Keep as a scenario",
        "save": "Save this plan",
    }
    return tag(
        "div",
        *(tag("button", text, type="button", name=name) for name, text in labels.items()),
        class_="actions",
    )


def _input(kind: str, name: str, **attributes: object) -> Markup:
    return Markup(
        tag("input", type=kind, name=name, autocomplete="off", **attributes).removesuffix("</input>")
    )
