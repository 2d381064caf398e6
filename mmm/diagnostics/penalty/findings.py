"""A diagnosis in plain words."""

from collections.abc import Sequence

import pandas as pd

from mmm.dataset import Finding
from mmm.diagnostics.penalty.collinearity import HIGH_VIF, Collinearity
from mmm.formatting import amount, listed, percent

CHOICES = {
    "searched": "Searched",
    "cv_minimum": "Best prediction",
    "cv_one_se": "One standard error",
    "lowest_error": "Least error",
}
_HEAVY_SHRINKAGE = 0.2
# The searched lambda is costly if its error is this many times the lowest, and large enough to matter.
_COSTLY, _NEGLIGIBLE_ERROR = 1.5, 0.1
_MOST_NAMED = 4
_CONCERNS = {
    "Shrinkage": "media's total depends heavily on it",
    "Cross-validation": "another lambda predicts better",
    "Bias and variance": "another lambda recovers the effects better",
    "Collinearity": "the data can't tell some channels apart",
    "Ranking": "the channels' ranking depends on the penalty",
}


def penalty_findings(
    path: pd.DataFrame, choices: pd.DataFrame, collinearity: Collinearity, estimators: pd.DataFrame
) -> tuple[Finding, ...]:
    searched, best, cautious, lowest = (row for _, row in choices.iterrows())
    findings = (
        _shrinkage(searched, path["degrees_of_freedom"].max()),
        _cross_validation(searched, best, cautious),
        _bias_and_variance(searched, lowest),
        _collinearity(collinearity),
        _ranking(estimators),
    )
    return tuple(finding for finding in findings if finding)


def penalty_verdict(choices: pd.DataFrame, findings: Sequence[Finding]) -> str:
    kept = choices["media_kept"].iloc[0]
    effect = "Even without a penalty, media gets no effect."
    if pd.notna(kept):
        direction = "lowers" if kept <= 1 else "raises"
        effect = f"The penalty {direction} paid media's effect by {percent(abs(1 - kept))}."
    if concerns := [_CONCERNS[finding.topic] for finding in findings if finding.status == "review"]:
        return f"{effect} Take care: {listed(concerns)}."
    return f"{effect} Its strength is reasonable, and the answer doesn't hinge on it."


def _shrinkage(searched: pd.Series, most_freedom: float) -> Finding:
    message = (
        f"At the searched lambda of {amount(searched['lambda'])} the fit uses "
        f"{searched['degrees_of_freedom']:.1f} of {most_freedom:.0f} degrees of freedom"
    )
    if pd.isna(searched["media_kept"]):
        return Finding("note", "Shrinkage", f"{message}.")
    message += f", and paid media has {percent(searched['media_kept'])} of its unpenalised effect."
    if abs(searched["media_kept"] - 1) <= _HEAVY_SHRINKAGE:
        return Finding("pass", "Shrinkage", message)
    cause = "Ridge pulls every effect toward zero"
    if searched["media_kept"] > 1:
        cause = "Ridge shrinks the baseline, and media takes up what that leaves"
    return Finding("review", "Shrinkage", f"{message} {cause}: take levels from the consensus.")


def _cross_validation(searched: pd.Series, best: pd.Series, cautious: pd.Series) -> Finding:
    message = (
        f"Later periods are predicted best at lambda {amount(best['lambda'])} (NRMSE "
        f"{best['cv_nrmse']:.3f}); "
        f"the one-standard-error choice is {amount(cautious['lambda'])}. The searched lambda gives "
        f"{searched['cv_nrmse']:.3f}"
    )
    if searched["cv_nrmse"] <= best["cv_nrmse"] + best["cv_standard_error"]:
        return Finding("pass", "Cross-validation", f"{message}, within a standard error of the best.")
    # A stronger penalty often predicts better only by calming the baseline, while it biases every effect.
    remedy = (
        "A stronger penalty also biases the effects, so look at the bias before raising ridge.lambda."
        if searched["lambda"] < best["lambda"]
        else "Try a weaker penalty, with ridge.lambda."
    )
    return Finding("review", "Cross-validation", f"{message}, which is clearly worse. {remedy}")


def _bias_and_variance(searched: pd.Series, lowest: pd.Series) -> Finding | None:
    if pd.isna(searched["total_error"]):
        return None
    error, least = searched["total_error"] ** 0.5, lowest["total_error"] ** 0.5
    cause = "bias" if searched["bias_squared"] > searched["variance"] else "variance"
    message = (
        f"On simulated outcomes, with the transforms known, the searched lambda misses the contributions by "
        f"{percent(error)}, mostly through {cause}. The least is {percent(least)}, at lambda "
        f"{amount(lowest['lambda'])}."
    )
    if error > max(_COSTLY * least, _NEGLIGIBLE_ERROR):
        return Finding("review", "Bias and variance", f"{message} Try ridge.lambda near that.")
    return Finding("pass", "Bias and variance", message)


def _collinearity(found: Collinearity) -> Finding:
    condition = f"The channels' condition number is {bounded(found.media_condition_number)}."
    confused = found.channels[found.channels["confused_with"] != ""].sort_values("vif", ascending=False)
    if confused.empty:
        message = (
            f"No channel moves closely with the other columns: no VIF reaches {HIGH_VIF:.0f}. {condition}"
        )
        return Finding("pass", "Collinearity", message)
    named = [
        f"{row['channel']} from {row['confused_with']} (VIF {bounded(row['vif'])})"
        for _, row in confused.head(_MOST_NAMED).iterrows()
    ]
    if len(confused) > _MOST_NAMED:
        named.append(f"and {len(confused) - _MOST_NAMED} more")
    return Finding(
        "review",
        "Collinearity",
        f"The data can hardly tell {'; '.join(named)}. {condition} The penalty, not the data, splits their "
        f"effect. Give {listed(confused['channel'], _MOST_NAMED)} a pattern of spend that nothing else "
        "follows, or a lift test.",
    )


def _ranking(estimators: pd.DataFrame) -> Finding | None:
    if estimators["ols"].count() < 2:
        return None
    moving = estimators.loc[estimators["rank_changes"], "channel"]
    if moving.empty:
        return Finding("pass", "Ranking", "OLS, ridge, elastic net and lasso rank the channels alike.")
    return Finding(
        "review",
        "Ranking",
        f"{listed(moving, _MOST_NAMED)} change places between OLS, ridge, elastic net and lasso. "
        "Don't move budget between them on this model's ranking alone.",
    )


def bounded(value: float) -> str:
    """Exact copies give figures that only reflect rounding."""
    return "over 1,000" if value > 1000 else amount(value)
