"""Checks of a fitted model, each with what to do about it."""

from itertools import compress

import numpy as np
import pandas as pd

from mmm.consensus import Consensus
from mmm.dataset import Finding
from mmm.dataset.counts import count_misses
from mmm.errors import MMMError
from mmm.formatting import amount, counted, listed, percent, whole_percent
from mmm.model import Model
from mmm.results.markets import poor_markets
from mmm.results.suspicions import suspicions
from mmm.results.tables import media_share, r_squared
from mmm.search import SearchResult
from mmm.search.objectives import ERROR_NAMES

EVIDENCE, SAMPLING = "Evidence", "Sampling"
LEAST_DATA_WEIGHT = 0.4
"""Below this, a figure owes more to the prior than a reader would assume."""
_WORSE_THAN_THE_MEAN = -0.01  # R2: weighting the rows can cost a fit of pure noise this little
_GOOD_FIT, _MOSTLY_CHANCE = 0.7, 0.5
_SPIKE = 6.0  # times the median error: four standard deviations of normal noise
_MOST_ERROR_IN_SPIKES = 0.3
_MOST_PERSISTENCE = 0.7
_IMPLAUSIBLE_SHARE = 0.4
_VAGUE_SHARE = 0.45  # an interval this wide says no more than the default prior
# An interval that reaches below this share of its own top has not shown that there is any effect.
_INDISTINCT_FROM_ZERO = 0.2


def model_health(
    model: Model,
    contributions: pd.DataFrame,
    lifts: pd.DataFrame,
    events: pd.DataFrame,
    search: SearchResult,
    consensus: Consensus | None,
) -> tuple[Finding, ...]:
    checks = [
        _fit(model, contributions),
        poor_markets(model),
        _share(model, lifts, consensus),
        _baseline(model, contributions),
        _residuals(model, contributions),
        _lifts(lifts),
        *suspicions(model, contributions, events),
    ]
    if consensus:
        checks += [*consensus.conflicts, _evidence(consensus), _sampling(consensus)]
    if model.draws == 1:
        checks.append(_search(model, search))
    return tuple(check for check in checks if check)


def refuse_a_failed_fit(model: Model, contributions: pd.DataFrame) -> None:
    """A model that does worse than the target's mean has gone wrong, and so has every figure in it."""
    if not (explained := r_squared(contributions, model)) > _WORSE_THAN_THE_MEAN:
        raise MMMError(
            f"The {model.id} model fits the target worse than its mean does (R2 {explained:.3g}), so it "
            "gives no result. Check the settings that can force that: roi_prior, lift_tests, ridge, and "
            "controls' limits."
        )


def residuals(contributions: pd.DataFrame, model: Model) -> "pd.Series[float]":
    """Actual less predicted in a `contribution_table`; NaN in the periods that weren't fitted."""
    dataset = model.dataset
    fitted = (dataset.fitted == dataset.in_window).all(axis=0)[dataset.window]
    return (contributions["actual"] - contributions["predicted"]).where(fitted)


def shows_no_effect(model: Model) -> bool:
    share, low, high = media_share(model)
    return bool(
        share < model.structure.config.consensus.media_share[0] and low < _INDISTINCT_FROM_ZERO * high
    )


def _fit(model: Model, contributions: pd.DataFrame) -> Finding:
    explained = r_squared(contributions, model)
    message = f"The model explains {percent(explained)} of the target's variation."
    by_chance = model.dataset.counting_variances.sum() / contributions["actual"].var(ddof=0)
    if (share := min(by_chance, 1 - explained)) >= 0.01:
        message += f" Chance in such small counts accounts for another {percent(share)}."
        if explained + share >= _GOOD_FIT and share > _MOSTLY_CHANCE:
            remedy = "No control would mend that. More history, or a lift test, would sharpen the figures."
            return Finding("review", "Fit", f"{message} {remedy}")
        explained += share
    if not explained < _GOOD_FIT:
        return Finding("pass", "Fit", message)
    remedy = "Add the controls that it lacks, such as price, promotions or holidays."
    return Finding("review" if explained > 0.3 else "fail", "Fit", f"{message} {remedy}")


def _share(model: Model, lifts: pd.DataFrame, consensus: Consensus | None) -> Finding:
    if model.dataset.is_net.any():
        message = (
            "The target is negative at times, so it is read as a net figure, of which media has no share. "
            "Adding a constant to it would change nothing."
        )
        return Finding("note", "Net target", message)
    share, low, high = media_share(model)
    message = f"Paid media drove {percent(share)} of the target"
    message += "." if np.isnan(low) else f" (90% interval: {percent(low)} to {percent(high)})."
    # A lift test vouches only for its own channels, and only if the model agrees with it.
    dataset = model.dataset
    agreed = (lifts["modelled"] - lifts["measured"]).abs() <= 3 * lifts["standard_error"]
    tested = {name for test in compress(dataset.lift_tests, agreed) for name in test.channels}
    effects = model.headline(model.window_totals).sum(axis=0)[: len(dataset.paid)]
    untested = effects[[name not in tested for name in dataset.paid]].sum()
    if share > _IMPLAUSIBLE_SHARE and untested > effects.sum() * min(0.5, _IMPLAUSIBLE_SHARE / share):
        return Finding(
            "review",
            "Media share",
            f"{message} That is unusually high, and this data can't confirm it: spend that rises with demand "
            "looks the same as spend that creates it. Don't rely on the level until a lift test backs it, or "
            "add controls for sales events.",
            undermines_headline=True,
        )
    if shows_no_effect(model):
        return Finding(
            "review",
            "Media share",
            f"{message} The data doesn't show that media has any effect. Don't move budget on it "
            "without a lift test.",
            undermines_headline=True,
        )
    is_vague = high - low > _VAGUE_SHARE
    if consensus and (consensus.share_data_weight < LEAST_DATA_WEIGHT or is_vague):
        return Finding(
            "review",
            "Media share",
            f"{message} The data can't fix this level; it rests mostly on what was assumed beforehand. "
            "That is set by consensus.media_share. A lift test on a large channel would settle it.",
            undermines_headline=True,
        )
    return Finding("pass", "Media share", message)


def _baseline(model: Model, contributions: pd.DataFrame) -> Finding | None:
    if model.dataset.is_net.any():
        return None
    media = contributions[list(model.dataset.channels)].sum(axis=1)
    base = contributions["predicted"] - media
    left_over = pd.DataFrame({"modelled": base, "actual": base + residuals(contributions, model)})
    monthly = left_over.rolling(model.dataset.calendar.periods_in(28)).mean() / contributions["actual"].mean()
    lowest = monthly.min(axis=1)
    if not lowest.min() < 0.02:
        return None
    return Finding(
        "fail" if monthly["modelled"].min() < -0.05 else "review",
        "Baseline",
        f"Around {contributions['date'][lowest.idxmin()]:%Y-%m-%d} the model gives media all of the target. "
        "If sales were disrupted then, list those dates in data.exclude; otherwise media's effect is "
        "overstated.",
    )


def _residuals(model: Model, contributions: pd.DataFrame) -> Finding | None:
    errors, calendar = residuals(contributions, model), model.dataset.calendar
    sizes = (errors - errors.median()).abs()
    if not sizes.median() > 0:
        return None
    if model.dataset.counting_variances.all():
        actual, rates = contributions[["actual", "predicted"]].to_numpy(np.float64).T
        sizes = pd.Series(np.abs(count_misses(actual, rates)), sizes.index).where(sizes.notna())
    spikes = sizes[sizes > _SPIKE * sizes.median()].sort_values(ascending=False)
    if (spikes**2).sum() > _MOST_ERROR_IN_SPIKES * (sizes**2).sum():
        dates = listed(f"{day:%Y-%m-%d}" for day in contributions["date"][spikes.index])
        return Finding(
            "review",
            "Residuals",
            f"The model misses by far more than usual on {dates}. A channel that ran then may take the "
            "credit or the blame. Name what happened in `events`, or list the dates in data.exclude.",
        )
    lag = calendar.periods_in(7)
    persistence = (errors * errors.shift(lag)).mean() / (errors**2).mean()
    if persistence > _MOST_PERSISTENCE:
        return Finding(
            "review",
            "Residuals",
            f"The model stays too high or too low for long stretches (autocorrelation {persistence:.2f} "
            f"after {counted(lag, calendar.period_name)}). Add the slow driver that it lacks, such as price "
            "or distribution, or raise baseline.flexibility.",
        )
    return Finding("pass", "Residuals", "The errors show no large spikes and no long runs.")


def _lifts(lifts: pd.DataFrame) -> Finding | None:
    if lifts.empty:
        return None
    is_far = (lifts["modelled"] - lifts["measured"]).abs() > 2 * lifts["standard_error"]
    # The headline's scale alone can move the modelled figure by more than a precise test's error.
    missed = lifts[is_far & ~lifts["measured"].between(lifts["modelled_low"], lifts["modelled_high"])]
    if missed.empty:
        return Finding("pass", "Lift tests", "The model agrees with every lift test, within its error.")
    misses = "; ".join(
        f"{test['channel']} from {test['start']:%Y-%m-%d} measured {amount(test['measured'])}, "
        f"modelled {amount(test['modelled'])}"
        for _, test in missed.iterrows()
    )
    remedy = "Check each test's dates, scope and market share, and look for a missing control."
    return Finding("review", "Lift tests", f"The model and the test disagree: {misses}. {remedy}")


def _evidence(consensus: Consensus) -> Finding:
    paid = consensus.model.dataset.paid
    weak = [
        name for name, weight in zip(paid, consensus.data_weight, strict=False) if weight < LEAST_DATA_WEIGHT
    ]
    if not weak:
        weights = consensus.data_weight[: len(paid)]
        least = int(np.nanargmin(weights))
        message = (
            "The data has a say in every channel's figure. It has least in that of "
            f"{paid[least]}, {whole_percent(weights[least])}; the rest is the prior."
        )
        return Finding("pass", EVIDENCE, message)
    figures, spend = ("its figure leans", "its") if len(weak) == 1 else ("their figures lean", "their")
    names = "any of the channels" if len(weak) == len(paid) > 2 else listed(weak, 8)
    return Finding(
        "review",
        EVIDENCE,
        f"The data says little about {names}: {figures} on the prior. "
        f"Vary {spend} spend, or run a lift test (`mmm suggest-test` picks one).",
    )


def _sampling(consensus: Consensus) -> Finding:
    r_hat, ess = np.nanmax(consensus.r_hat), np.nanmin(consensus.ess)
    figures = f"(largest R-hat {r_hat:.3f}, smallest effective sample {ess:,.0f})"
    if consensus.converged:
        return Finding("pass", SAMPLING, f"The chains agree {figures}.")
    return Finding(
        "review" if r_hat < 1.1 else "fail",
        SAMPLING,
        f"The chains don't yet agree {figures}, so another seed may move the figures. "
        f"Set consensus.sweeps to {4 * consensus.sweeps:d} or more.",
    )


def _search(model: Model, search: SearchResult) -> Finding | None:
    if not search.convergence:
        return None
    if unsettled := [ERROR_NAMES[check.objective] for check in search.convergence if not check.converged]:
        polished = " The polish carried on from them." if model.structure.config.search.polish else ""
        return Finding(
            "note" if polished else "review",
            "Search",
            f"By Robyn's rule the trials had not settled on {listed(unsettled)}.{polished} "
            "Raise search.iterations to see whether the front moves.",
        )
    return Finding("pass", "Search", "The trials settled on every objective.")
