"""One verdict on a model and on each of its channels, which every output shows and every plan obeys."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from mmm.arrays import Floats, Mask
from mmm.consensus import Consensus
from mmm.dataset import Finding, Status
from mmm.formatting import counted, listed
from mmm.model import Model, interval
from mmm.results.credence import credences
from mmm.results.health import EVIDENCE, LEAST_DATA_WEIGHT, SAMPLING, shows_no_effect
from mmm.results.suspicions import following_demand
from mmm.results.validated import Grade, ValidationRecord

Level = Literal["sound", "care", "failed"]
LEVEL_NAMES: dict[Level, str] = {"sound": "Sound", "care": "Caution", "failed": "Failed"}
_BARELY_CLEAR, _MOSTLY_CLEAR = 0.2, 2 / 3  # of a leak
_NO_DOUBT = "no check casts doubt on it"
_ADVICE = {
    "high": ("The figures hold up for {}.", "every channel"),
    "medium": ("Take {} as rough.", "every channel's figure"),
    "low": ("Don't act on {} without a new lift test.", "any channel"),
}


@dataclass(frozen=True)
class ChannelTrust:
    grade: Grade | None
    """None without a consensus or a validation to judge by, and for a channel that never ran."""
    reason: str
    credence: float
    """The chance that the model is right about the channel, as plans take it."""


@dataclass(frozen=True)
class Trust:
    checks: tuple[Finding, ...]
    """Of the data, the model's health and its validation."""
    channels: Mapping[str, ChannelTrust]
    """By paid channel."""
    is_validated: bool = False
    shows_no_effect: bool = False
    """Whether the data leaves it open that paid media does nothing."""

    @property
    def level(self) -> Level:
        statuses = {each.status for each in self.checks}
        if "fail" in statuses:
            return "failed"
        return "care" if "review" in statuses or self.is_low.any() else "sound"

    @property
    def failed(self) -> bool:
        return self.level == "failed"

    @property
    def grades(self) -> dict[str, Grade | None]:
        return {name: each.grade for name, each in self.channels.items()}

    @property
    def credence(self) -> Floats:
        return np.array([each.credence for each in self.channels.values()])

    @property
    def is_low(self) -> Mask:
        return np.array([each.grade == "low" for each in self.channels.values()])

    @property
    def is_held(self) -> Mask:
        """The channels that a default plan leaves at today's share."""
        return self.is_low | self.failed

    @property
    def verdict(self) -> str:
        failed, doubtful = (
            listed(dict.fromkeys(each.topic for each in self.checks if each.status == status))
            for status in ("fail", "review")
        )
        if failed:
            return f"Don't rely on this model yet. Failed checks: {failed}."
        opening = "The model passed every check that was run."
        if self.level == "care":
            opening = "Use this model with care." + f" Checks to review: {doubtful}." * bool(doubtful)
        return f"{opening} {self.on_channels}".strip()

    @property
    def on_channels(self) -> str:
        sentences = []
        for grade, (advice, all_of_them) in _ADVICE.items():
            if names := [name for name, own in self.grades.items() if own == grade]:
                sentences.append(
                    advice.format(all_of_them if len(names) == len(self.channels) > 2 else listed(names))
                )
        return " ".join(sentences)

    def findings(self) -> tuple[Finding, ...]:
        """The verdict, to go with any answer that is built on the model."""
        status: Status = "fail" if self.failed else "review" if self.is_low.any() else "note"
        return (Finding(status, "Trust", self.verdict),)


def judge(
    model: Model, consensus: Consensus | None, checks: Iterable[Finding], validation: ValidationRecord | None
) -> Trust:
    validated, paid = validation.grades if validation else {}, model.dataset.paid
    # Recovering planted effects is a better check of the evidence.
    checks = tuple(each for each in checks if not (validated and each.topic == EVIDENCE))
    checks += validation.findings if validation else ()
    no_effect = consensus is not None and shows_no_effect(consensus.model)
    # Chains that disagree make the figures noisy, which their draws show, but no more likely to be biased.
    if any(each.status == "fail" and each.topic != SAMPLING for each in checks):
        channels = [ChannelTrust("low", "the model failed a check", 0.0)] * len(paid)
    elif consensus is None:
        channels = [
            _validated(validated.get(name), 1.0) or ChannelTrust(None, "the run has no consensus", 1.0)
            for name in paid
        ]
    elif no_effect:
        channels = [ChannelTrust("low", "the data doesn't show that media has any effect", 0.0)] * len(paid)
    else:
        weights, is_wide = consensus.data_weight, _is_wide(consensus.model)
        channels = [
            _graded(credence, clear, weights[channel], is_wide[channel], validated.get(paid[channel]))
            for channel, (credence, clear) in enumerate(
                np.transpose(credences(consensus.model, weights)).tolist()
            )
        ]
        tested = {name for test in model.dataset.lift_tests for name in test.channels}
        for channel in map(paid.index, set(following_demand(consensus.model)) - tested):
            channels[channel] = replace(channels[channel], grade="low", reason="its spend follows demand")
    ran = model.dataset.window_spend.sum(axis=0) > 0
    never_ran = ChannelTrust(None, "it never ran", 1.0)
    by_name = {
        name: each if has_run else never_ran for name, each, has_run in zip(paid, channels, ran, strict=True)
    }
    return Trust(checks, by_name, validation is not None, no_effect)


def tally(checks: Sequence[Finding]) -> str:
    """Counts that add up to the number of checks listed."""
    counts = Counter(each.status for each in checks)
    words: dict[Status, str] = {
        "fail": "failed",
        "review": "to review",
        "pass": "passed",
        "note": "for information",
    }
    parts = (f"{counts[status]} {word}" for status, word in words.items() if status in counts)
    return f"{counted(len(checks), 'check')}: {', '.join(parts)}"


def _is_wide(model: Model) -> Mask:
    """(paid channels,). A small effect is judged against half of what its spend would usually bring."""
    spend = model.dataset.window_spend.sum(axis=0)
    effects = model.headline(model.window_totals).sum(axis=0)[: len(spend)]
    low, high = interval(model.window_totals.sum(axis=1)[:, : len(spend)])
    return np.asarray(high - low > np.maximum(effects, 0.5 * spend * effects.sum() / spend.sum()))


def _graded(
    credence: float, clear: float, data_weight: float, is_wide: bool, validated: Grade | None
) -> ChannelTrust:
    """The gravest doubt decides."""
    if clear < _BARELY_CLEAR:
        return ChannelTrust("low", "swings in demand could explain its whole effect", credence)
    if validated in ("low", "medium") and (found := _validated(validated, credence)):
        return found
    if clear < _MOSTLY_CLEAR:
        return ChannelTrust("medium", "swings in demand could explain part of its effect", credence)
    if data_weight < LEAST_DATA_WEIGHT and not validated:
        return ChannelTrust("medium", "the data says little about it", credence)
    if is_wide:
        return ChannelTrust("medium", "its interval is wider than its figure", credence)
    return ChannelTrust("high", _NO_DOUBT, credence)


def _validated(grade: Grade | None, credence: float) -> ChannelTrust | None:
    reasons = {
        "high": _NO_DOUBT,
        "medium": "validation measured it only roughly",
        "low": "validation couldn't measure it",
    }
    return ChannelTrust(grade, reasons[grade], credence) if grade else None
