"""The answer in plain words, no surer than the draws allow."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from mmm.arrays import Floats
from mmm.formatting import amount, counted, listed, percent, ratio
from mmm.model import CONSENSUS
from mmm.planning.display import signed
from mmm.reporting.markup import tag
from mmm.reporting.pages import KeyFigure, KeyFigures, Lead, strong
from mmm.reporting.pages.run.funding import LIKELY, OVER, SURE, UNCLEAR, UNDER, BudgetMove, funding_table
from mmm.reporting.pages.run.returns import chance
from mmm.reporting.pages.run.view import View
from mmm.results import Run
from mmm.results.estimate import Estimate
from mmm.results.health import LEAST_DATA_WEIGHT
from mmm.results.tables import marginal_totals, media_share, paid_total

_MOST_IN_LEAD = 3
_LEAST_GAIN = 0.005
"""Of media's effect: less isn't worth a reader's time."""
_LEAST_CHANGE = 0.05


@dataclass(frozen=True, eq=False)
class Summary:
    run: Run
    view: View
    move: BudgetMove | None

    @cached_property
    def slopes(self) -> Floats:
        return marginal_totals(self.run.interval_model)

    @cached_property
    def funding(self) -> pd.DataFrame:
        return funding_table(self.run, self.slopes, self.move)

    def lead(self) -> Lead:
        share = f"{percent(media_share(self.run.model).value)} of {self.view.terms.target}"
        before, stressed, after = self.run.brief.verdict.partition(share)
        return Lead(before, strong(stressed), f"{after} ", *self._sides(), *self._gain())

    def figures(self) -> KeyFigures:
        run, terms = self.run, self.view.terms
        share = media_share(run.model, run.interval_model)
        roi = paid_total(run.model, run.interval_model).per(run.channels["spend"].sum())
        figures = [] if math.isnan(share.value) else [KeyFigure.of("Paid media's share", share, percent)]
        figures.append(KeyFigure.of(f"{terms.measure} of paid media", terms.measured(roi), ratio))
        if self.move and self._is_worth_moving(self.move):
            figures.append(KeyFigure.of("Gain from moving budget", self.move.gain, signed))
        return KeyFigures([*figures, self._health_figure()])

    def statements(self) -> dict[str, str]:
        """By topic."""
        statements = {
            "What to move": self._what_to_move(),
            "Total budget": self._total_budget(),
            "How sure": self._how_sure(),
        }
        if self.run.model.id != CONSENSUS and self.run.consensus:
            statements["This model"] = (
                "These are one ridge model's figures, with the consensus's intervals stretched to hold them."
            )
        return {topic: text for topic, text in statements.items() if text}

    def _sides(self) -> list[str]:
        """A clause for the under-funded and one for the over-funded, each for its surest channels."""
        if len(self.view.funded) < 2:
            return [self._next_unit(), " "]
        rows = self.funding.loc[self.view.funded.index]
        parts: list[str] = []
        for side in (UNDER, OVER):
            on_side = rows[rows["side"] == side]
            surest = on_side[on_side["verdict"] == side] if (on_side["verdict"] == side).any() else on_side
            if names := list(surest["channel"]):
                verb = "is" if len(names) == 1 else "are"
                parts += [", while " if parts else "In today's mix, "]
                verdict = tag("span", surest["verdict"].iloc[0], class_="unbroken")
                parts += [strong(listed(names, _MOST_IN_LEAD)), f" {verb} ", verdict]
        return [*parts, ". "] if parts else ["No channel is clearly over- or under-funded. "]

    def _total_budget(self) -> str:
        """The verdicts only compare channels: all of them may be losing money, or all worth more."""
        if len(self.view.funded) < 2:
            return ""
        test = (
            "a conversion is worth more than that"
            if self.view.terms.is_cost
            else "your margin on that covers the spend"
        )
        return f"{self._next_unit()} A larger budget in today's mix pays only if {test}."

    def _next_unit(self) -> str:
        terms, table = self.view.terms, self.view.funded
        slope = float((table["marginal_roi"] * table["spend"]).sum())
        draws = self.slopes[:, :, : len(self.run.dataset.paid)].sum(axis=(1, 2))
        marginal = terms.measured(Estimate.of(slope, draws).per(table["spend"].sum()))
        if terms.is_cost and math.isinf(marginal.value):
            return "More spend would bring no more conversions."
        ends = marginal.interval_text(ratio)
        what = "One more conversion would cost" if terms.is_cost else "One more unit of spend would bring"
        unit = "" if terms.is_cost else f" in {terms.target}"
        return f"{what} about {ratio(marginal.value)}{unit}" + (f" ({ends})." if ends else ".")

    def _gain(self) -> list[str]:
        move = self.move
        if move is None:
            return []
        if not self._is_worth_moving(move):
            return ["Moving budget would gain little."]
        gain, moving = strong(amount(move.gain.value)), f"{amount(move.moved)} of the same budget"
        if math.isnan(move.chance):
            return [f"By this one model, moving {moving} would add ", gain, "."]
        verb = "should" if move.chance >= SURE else "would probably" if move.chance >= LIKELY else "might"
        return [f"Moving {moving} {verb} add about ", gain, f" (chance of a gain: {chance(move.chance)})."]

    def _is_worth_moving(self, move: BudgetMove) -> bool:
        return bool(move.gain.value > _LEAST_GAIN * self.run.channels["contribution"].sum())

    def _what_to_move(self) -> str:
        if len(self.view.funded) < 2 and not self.move:
            return (
                "With one channel there is nothing to move. Its response curve shows what more would bring."
            )
        if self.move is None:
            return "`mmm allocate` finds the best split of the budget, with its gain and the chance of one."
        if not self._is_worth_moving(self.move):
            return "Nothing: within half to twice each channel's spend, today's split is about the best."
        table = self.run.channels.assign(change=self.move.change)
        table = table[table["change"].abs() > _LEAST_CHANGE * table["spend"]]
        table = table.iloc[np.argsort(-table["change"].abs().to_numpy(), kind="stable")]

        def named(rows: pd.DataFrame) -> str:
            changes = zip(rows["channel"], rows["change"] / rows["spend"], strict=True)
            return listed((f"{name} ({round(change, 2):+.0%})" for name, change in changes), 4)

        more, less = named(table[table["change"] > 0]), named(table[table["change"] < 0])
        steps = [f"Add to {more}."] * bool(more) + [f"Take from {less}."] * bool(less)
        steps += ["Move money between markets."] * self.run.dataset.is_panel
        if self.move.chance < LIKELY:
            steps.insert(0, "No move is clearly better than today's split, so test first. The best guess:")
            steps[1:2] = [step[0].lower() + step[1:] for step in steps[1:2]]
        return (
            f"{' '.join(steps)} This is the default plan of `mmm allocate`: the same budget and dates, each "
            "channel between half and twice its spend."
        ) + " It goes to levels of spend never tried, so move in steps." * self.move.is_untried

    def _how_sure(self) -> str:
        if not self.run.consensus:
            compare = "Compare the cluster winners, or run" if len(self.run.search.winners) > 1 else "Run"
            return (
                "Unknown: this is one ridge model, with no intervals, and others fit about as well. "
                f"{compare} its config with the consensus on."
            )
        table, tests = self.view.funded, len(self.run.dataset.lift_tests)
        unclear = table["channel"][(self.funding["side"][table.index] == UNCLEAR) & (len(table) > 1)]
        weak = table["channel"][table["data_weight"] < LEAST_DATA_WEIGHT]

        def named(channels: "pd.Series[str]", all_of_them: str) -> str:
            return all_of_them if len(channels) == len(table) > 2 else listed(channels)

        sentences = [
            f"The data can't tell whether {named(unclear, 'any channel')} should get more or less, so any "
            "change there is a best guess."
            if len(unclear)
            else "",
            f"The figures for {named(weak, 'every channel')} owe more to the prior than to the data."
            if len(weak)
            else "",
            f"The model is anchored by {counted(tests, 'lift test')}."
            if tests
            else "No lift test anchors the model, so it rests on how spend and results moved together.",
            "All of this depends on the model's assumptions, which the report lists.",
        ]
        return " ".join(filter(None, sentences))

    def _health_figure(self) -> KeyFigure:
        statuses: list[str] = [finding.status for finding in self.run.health + self.run.findings]
        passed, reviews, failed = map(statuses.count, ("pass", "review", "fail"))
        counts = [f"{failed} failed"] * bool(failed) + [f"{reviews} to review"] * bool(reviews)
        verdict = "Fail" if failed else "Review" if reviews else "Pass"
        return KeyFigure("Health checks", verdict, ", ".join([*counts, f"{passed} passed"]))
