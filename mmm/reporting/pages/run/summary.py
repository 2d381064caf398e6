"""The answer in plain words, no surer than the draws allow."""

import math
import re
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from mmm.arrays import Floats
from mmm.dataset import Finding
from mmm.formatting import amount, counted, length, listed, percent, ratio
from mmm.model import CONSENSUS
from mmm.planning.allocation.allocating import Allocation
from mmm.planning.allocation.findings import changed_mix
from mmm.planning.display import LIKELY, chance, hedge, signed
from mmm.reporting.markup import tag
from mmm.reporting.pages import Findings, KeyFigure, KeyFigures, Lead, strong
from mmm.reporting.pages.about import days_text
from mmm.reporting.pages.run.funding import OVER, UNCLEAR, UNDER, funding_table
from mmm.reporting.pages.run.view import View
from mmm.results import Run
from mmm.results.estimate import Estimate
from mmm.results.tables import marginal_totals, media_share, paid_total
from mmm.results.trust import LEVEL_NAMES, tally

_MOST_IN_LEAD = 3
_LEAST_GAIN = 0.005
"""Of media's effect: less isn't worth a reader's time."""
_LEAST_CHANGE = 0.05
_WIDE_SHARE = 5
"""Where its interval's ends are this many times apart, media's share alone would mislead."""
_FOR_THE_ANALYST = re.compile(r"`|\b[a-z]+[._][a-z_]{2,}\b|R-hat")
"""Marks a sentence that names a command, a setting or a statistic."""


@dataclass(frozen=True, eq=False)
class Summary:
    run: Run
    view: View
    plan: Allocation | None
    """For the coming year or quarter."""

    @cached_property
    def slopes(self) -> Floats:
        return marginal_totals(self.run.interval_model)

    @cached_property
    def funding(self) -> pd.DataFrame:
        return funding_table(self.run, self.slopes, self.plan)

    def lead(self) -> Lead:
        run, terms = self.run, self.view.terms
        share = f"{percent(media_share(run.model).value)} of {terms.target}"
        before, stressed, after = run.brief.verdict.partition(share)
        past = [before, strong(stressed), f"{after} ", *self._payback()]
        guess = [before[0].lower() + before[1:], *past[1:]]
        if run.trust.failed:
            warning = strong("Don't rely on this model yet: it failed its checks.")
            return Lead(warning, " It supports no change of budget. By its account, ", *guess)
        if run.trust.shows_no_effect:
            return Lead(
                strong("The data doesn't show that paid media has any effect"),
                ", so it supports no change of budget. At a guess, ",
                *guess,
            )
        doubt = ["That level is unproven. "] * bool(run.warnings or self._is_mostly_low)
        _, low, high = media_share(run.model, run.interval_model)
        if not doubt and high > _WIDE_SHARE * low:
            doubt = [f"The share could be anywhere from {percent(low)} to {percent(high)}. "]
        return Lead(*past, *doubt, *self._sides(), *self._gain(), *self._cut())

    def warnings(self) -> Findings | None:
        """Without the remedies that are for the analyst, which the health checks give."""

        def plain(finding: Finding) -> Finding:
            sentences = re.split(r"(?<=\.) (?=[A-Z])", finding.message)
            kept = " ".join(each for each in sentences if not _FOR_THE_ANALYST.search(self._unnamed(each)))
            return replace(finding, message=kept or "The health checks below have the details.")

        return Findings([plain(each) for each in self.run.warnings]) if self.run.warnings else None

    def figures(self) -> KeyFigures:
        run, terms = self.run, self.view.terms
        share = media_share(run.model, run.interval_model)
        effect, spend = paid_total(run.model, run.interval_model), run.channels["spend"].sum()
        label = (
            "Cost per conversion (lower is better)" if terms.is_cost else f"{terms.target} per unit of spend"
        )
        figures = [] if math.isnan(share.value) else [KeyFigure.of("Paid media's share", share, percent)]
        figures.append(KeyFigure.of(label[0].upper() + label[1:], terms.measured(effect.per(spend)), ratio))
        if profit := self._profit:
            figures.append(KeyFigure.of("Profit after media's cost", profit, signed))
        if move := self._move:
            figures.append(
                KeyFigure.of(f"Gain in {terms.target}, next {self._length}", move.summary.gain, signed)
            )
        return KeyFigures(
            [*figures, KeyFigure("Trust", LEVEL_NAMES[run.trust.level], tally(run.trust.checks))]
        )

    def statements(self) -> dict[str, str]:
        """By topic."""
        statements = {
            "What to move": self._what_to_move(),
            "Changed mix": self._changed_mix(),
            "Total budget": self._total_budget(),
            "How sure": self._how_sure(),
        }
        if self.run.model.id != CONSENSUS and self.run.consensus:
            statements["This model"] = (
                "These are the figures of one model among many that fit. The intervals come from all of them."
            )
        return {topic: text for topic, text in statements.items() if text}

    @cached_property
    def _move(self) -> Allocation | None:
        """The plan, if it is worth acting on."""
        plan = self.plan
        if plan is None or self.run.trust.failed:
            return None
        return plan if plan.summary.gain.value > _LEAST_GAIN * plan.summary.response else None

    @cached_property
    def _profit(self) -> Estimate | None:
        run, margin = self.run, self.view.terms.margin
        if margin is None:
            return None
        spend = run.channels["spend"].sum()
        return paid_total(run.model, run.interval_model).map(lambda each: margin.profit(each, spend))

    def _payback(self) -> list[str]:
        if (profit := self._profit) is None:
            return []
        outcome, other = ("profit", "loss") if profit.value >= 0 else ("loss", "profit")
        return [
            f"At {self.view.terms.margin}, that is ",
            strong(f"a {outcome} of about {amount(abs(profit.value))}"),
            f", though it could be a {other}. " if profit.low < 0 < profit.high else ". ",
        ]

    @property
    def _length(self) -> str:
        return length(self.plan.plan["date"].nunique() if self.plan else 0, self.view.terms.period)

    @property
    def _is_mostly_low(self) -> bool:
        return bool(self.run.channels["spend_share"] @ self.run.trust.is_low > 0.5)

    def _unnamed(self, sentence: str) -> str:
        """A channel's name may look like a setting's."""
        for name in sorted(self.run.dataset.channels, key=len, reverse=True):
            sentence = sentence.replace(name, "")
        return sentence

    def _sides(self) -> list[str]:
        """A clause for the under-funded and one for the over-funded, each for its surest channels."""
        if len(self.view.funded) < 2:
            return [self._next_unit(), " "]
        if self.run.trust.is_low.all():
            return []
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
        run, terms = self.run, self.view.terms
        if run.trust.failed or run.trust.shows_no_effect:
            return ""
        next_unit = self._next_unit() if len(self.view.funded) > 1 else ""
        if terms.margin:
            level = f"{'costs under' if terms.is_cost else 'brings over'} {ratio(terms.break_even or 0)}"
            note = self.plan.profit_note if self.plan else ""
            advice = f"It pays for itself if it {level}. " * bool(next_unit)
            advice += f"For the next {self._length}: {note[0].lower()}{note[1:]}" if note else ""
        elif not next_unit:
            return ""
        elif not terms.is_cost and self._marginal.high < 1:
            advice = "If both are in the same currency, that is less than it costs, whatever your margin."
        elif run.warnings or self._is_mostly_low:
            advice = "That is too doubtful to change the budget on."
        else:
            test = (
                "a conversion is worth more than that"
                if terms.is_cost
                else "your margin on that covers the spend"
            )
            advice = f"A larger budget in today's mix pays only if {test}."
        return f"{next_unit} {advice}".strip()

    @cached_property
    def _marginal(self) -> Estimate:
        table = self.view.funded
        slope = float((table["marginal_roi"] * table["spend"]).sum())
        draws = self.slopes[:, :, : len(self.run.dataset.paid)].sum(axis=(1, 2))
        return Estimate.of(slope, draws).per(table["spend"].sum())

    def _next_unit(self) -> str:
        terms = self.view.terms
        marginal = terms.measured(self._marginal)
        if terms.is_cost and math.isinf(marginal.value):
            return "More spend would bring no more conversions."
        ends = marginal.interval_text(ratio)
        what = "One more conversion would cost" if terms.is_cost else "One more unit of spend would bring"
        unit = "" if terms.is_cost else f" in {terms.target}"
        return f"{what} about {ratio(marginal.value)}{unit}" + (f" ({ends})." if ends else ".")

    def _gain(self) -> list[str]:
        if self.plan is None or not self._has_a_choice:
            return []
        if (move := self._move) is None:
            why = (
                "the evidence supports no other"
                if self._lacks_evidence
                else "moving budget would gain little"
            )
            return [f"For the next {self._length}, ", strong("keep today's split"), f": {why}."]
        summary, cells = move.summary, move.markets
        moved, probability = (
            (cells["planned_spend"] - cells["spend"]).abs().sum() / 2,
            summary.probability_of_gain,
        )
        return [
            f"Over the next {self._length}, moving {amount(moved)} of a budget of {amount(summary.spend)} "
            f"{hedge(probability)} add about ",
            strong(f"{amount(summary.gain.value)} in {self.view.terms.target}"),
            "." if math.isnan(probability) else f" (chance of a gain: {chance(probability)}).",
        ]

    def _cut(self) -> list[str]:
        """Advice on the split alone would read as a blessing of the total."""
        best = self.plan.most_profitable if self.plan else None
        if best is None or best.summary.keeps_budget or best.summary.planned_spend > best.summary.spend:
            return []
        summary = best.summary
        probability = summary.probability_of_more_profit
        return [
            " A ",
            strong(f"smaller budget of about {amount(summary.planned_spend)}"),
            f", against {amount(summary.spend)} today, {hedge(probability)} earn more profit",
            "." if math.isnan(probability) else f" (chance: {chance(probability)}).",
        ]

    @property
    def _has_a_choice(self) -> bool:
        return bool(np.count_nonzero(self.run.dataset.window_spend) > 1)

    @property
    def _lacks_evidence(self) -> bool:
        is_unmoved = self.plan is not None and self.plan.summary.keeps_mix
        return self.run.consensus is not None and (is_unmoved or bool(self.run.trust.is_low.any()))

    def _what_to_move(self) -> str:
        if not self._has_a_choice:
            return (
                "With one channel there is nothing to move. Its response curve shows what more would bring."
            )
        if self.plan is None:
            return ""
        least, most = self.plan.scenario.bounds
        limits = f"{least:g} to {most:g} times today's spend"
        if self.run.trust.failed:
            return "Nothing, until the model passes its checks."
        if (move := self._move) is None:
            if not self._lacks_evidence:
                return f"Nothing: with each channel at {limits}, today's split is about the best."
            largest = self.plan.channels.sort_values("spend", ascending=False, kind="stable")
            doubtful = [*largest["channel"][largest["trust"] != "high"], *largest["channel"]][0]
            return (
                "Nothing yet: a move could lose as easily as gain. An experiment that holds back a large "
                f"channel, such as {doubtful}, in some regions or weeks would show what it is worth."
            )
        table, summary = move.channels, move.summary
        table = table[table["spend_change"].abs() > _LEAST_CHANGE]
        table = table.assign(moved=table["planned_spend"] - table["spend"]).sort_values(
            "moved", key=abs, ascending=False, kind="stable"
        )

        def named(rows: pd.DataFrame) -> str:
            moves = zip(rows["channel"], rows["moved"], rows["spend_change"], strict=True)
            return listed((f"{name} ({signed(moved)}, {share:+.0%})" for name, moved, share in moves), 4)

        more, less = named(table[table["moved"] > 0]), named(table[table["moved"] < 0])
        steps = [f"Add to {more}."] * bool(more) + [f"Take from {less}."] * bool(less)
        steps += ["Move money between markets."] * self.run.dataset.is_panel
        if summary.probability_of_gain < LIKELY:
            steps.insert(0, "No move is clearly better than today's split, so test first. The best guess:")
            steps[1:2] = [step[0].lower() + step[1:] for step in steps[1:2]]
        steps.append(
            f"This is for {days_text(self.run, move.rows)}, with the budget and timing of a "
            f"year before and each channel at {limits.removesuffix(' of a year before')} then."
        )
        if abs(summary.gain_after) > _LEAST_CHANGE * summary.gain.value:
            steps.append(
                f"Of the gain, {signed(summary.gain_within)} falls within that time and "
                f"{signed(summary.gain_after)} after it."
            )
        if move.channels[["periods_above_seen", "periods_below_seen"]].any(axis=None):
            steps.append("It goes to levels of spend never tried, so move in steps.")
        return " ".join(steps)

    def _changed_mix(self) -> str:
        plan = self.plan
        change = changed_mix(self.run.dataset, plan.rows, plan.channels["spend"].to_numpy()) if plan else ""
        return change and f"{change} The advice starts from the older mix."

    def _how_sure(self) -> str:
        run, trust = self.run, self.run.trust
        if trust.failed:
            return trust.verdict
        if not run.consensus:
            return "Unknown: this is one model, with no intervals, and others fit about as well."
        table, tests = self.view.funded, len(run.dataset.lift_tests)
        unclear = table["channel"][(self.funding["side"][table.index] == UNCLEAR) & (len(table) > 1)]
        which = "any channel" if len(unclear) == len(table) > 2 else listed(unclear)
        sentences = [
            trust.on_channels,
            f"The data can't tell whether {which} should get more or less."
            * bool(len(unclear) and not trust.is_low.all()),
            f"The model is anchored by {counted(tests, 'lift test')}."
            if tests
            else "No lift test anchors the model, so it rests on how spend and results moved together.",
            "The stated gain allows that the model may be wrong." * bool(self._move),
        ]
        return " ".join(filter(None, sentences))
