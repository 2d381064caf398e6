"""The choices that settle the answer where the data doesn't, in words."""

import math
from collections import defaultdict
from statistics import NormalDist

from mmm.config import Config
from mmm.consensus import priors
from mmm.formatting import amount, listed, percent, ratio, span
from mmm.model.baseline.demand import DEMAND
from mmm.model.baseline.following import FOLLOWED
from mmm.model.ranges import ranges_of
from mmm.reporting.pages.run.one_pager import errors_of
from mmm.results import Run
from mmm.results.terms import Terms
from mmm.transforms.adstock.auto import AUTO
from mmm.transforms.adstock.geometric import THETA
from mmm.transforms.modifiers.drift import DRIFT
from mmm.transforms.modifiers.scaling import SEASON, SIZE
from mmm.transforms.saturation.hill import HALF_SATURATION, SLOPE
from mmm.transforms.transform import Parameter

_Z90 = NormalDist().inv_cdf(0.95)


def assumptions(run: Run) -> dict[str, str]:
    """By topic."""
    statements = {
        "Cause and effect": (
            "Spend is taken to cause what follows it, once the baseline and controls are allowed for. A "
            "driver of both that the model lacks, such as demand that lifts search spend, inflates a "
            "channel's return."
        ),
        "Baseline": _baseline(run.config),
        "Peaks, episodes and steps": _sharp(run.config),
        "Scaling": _scaling(run),
        "Memory and change": _memory(run),
        "Hidden demand": _hidden_demand(run),
        "Margin": _margin(run),
        "Sign limits": _signs(run.config),
        "Transforms": _transforms(run),
        **(_priors(run) if run.consensus else {}),
        "Lambda": _lambda(run),
        "DECOMP.RSSD": _rssd(run),
        "Validation": _validation(run.config),
    }
    return {topic: text for topic, text in statements.items() if text}


def _baseline(config: Config) -> str:
    settings = config.baseline
    parts = ["a constant", *["a trend"] * settings.trend, *["seasons"] * settings.season]
    parts += [f"holidays in {listed(settings.regions)}"] * bool(settings.holidays)
    parts += ["the events that you named"] * bool(config.events)
    how = "fitted together with the media" if settings.method == "joint" else "fitted first, by Prophet"
    controls = f" Controls: {listed(config.controls, 12)}." if config.controls else " There are no controls."
    return f"It has {listed(parts)}, {how}, at flexibility {settings.flexibility:g}.{controls}"


def _sharp(config: Config) -> str:
    if config.baseline.method != "joint" or not config.baseline.sharp:
        return ""
    controls = " A control may also act later, or along a curve." * bool(config.controls)
    return (
        "The baseline takes sharp rises and falls that the data calls for. A campaign that ran only then can "
        f"lose credit to them.{controls} Set baseline.sharp to false to turn that off."
    )


def _scaling(run: Run) -> str:
    profiles = run.structure.profiles
    ways = ["grow and shrink with the business"] * (SIZE.name in profiles)
    ways += ["rise and fall with demand"] * (SEASON.name in profiles)
    if not ways:
        return "A channel's effect doesn't depend on the season, or on the size of the business."
    return f"A channel's effect may {', and '.join(ways)}. Set baseline.scaling to false to turn that off."


def _memory(run: Run) -> str:
    layouts = run.structure.layouts if run.consensus else []
    allowances = [
        "An effect may peak after a delay, or leave a tail of months. Sales data seldom shows a tail, so "
        "it is taken as less likely than not, and widens the interval upwards. Effects over years are "
        "not counted."
    ] * any(each.adstock == AUTO.name for each in layouts)
    allowances += [
        "A channel's efficiency may change once, suddenly or slowly, and then stays at its new level."
    ] * any(DRIFT in each.modifiers for each in layouts)
    return " ".join(allowances)


def _hidden_demand(run: Run) -> str:
    blocks = {term.block for term in run.structure.baseline.terms} if run.consensus else set()
    allowances = {
        DEMAND.name: "Budgets here rise and fall with the season, so the consensus allows that they follow "
        "other swings in demand too, and doesn't credit those to media.",
        FOLLOWED.name: "The slow drift of an always-on budget may follow demand. The consensus takes it so "
        "where the channel would otherwise need an implausible return.",
    }
    made = [text for block, text in allowances.items() if block in blocks]
    return " ".join([*made, "Set baseline.hidden_demand to false to turn that off."]) if made else ""


def _margin(run: Run) -> str:
    terms = Terms.of(run.structure)
    same = " It is taken to be the same for every channel and date, and leaves out repeat purchases."
    return terms.break_even_note and terms.break_even_note + same


def _signs(config: Config) -> str:
    def limit(name: str, low: float, high: float) -> str:
        if math.isinf(low) or math.isinf(high):
            return f"{name} at least {low:g}" if math.isinf(high) else f"{name} at most {high:g}"
        return f"{name} from {low:g} to {high:g}"

    bounded = [
        limit(name, *control.bounds)
        for name, control in config.controls.items()
        if control.bounds != (-math.inf, math.inf)
    ]
    controls = f" Limits on the controls' coefficients: {listed(bounded, 12)}." if bounded else ""
    return f"No channel can have a negative effect, so an interval from 0 means “perhaps none”.{controls}"


def _transforms(run: Run) -> str:
    groups = defaultdict(list)
    for name, channel in run.config.channels.items():
        stated = [
            f"{one.name} {one.span[0]:g}" + (f" to {one.span[1]:g}" if one.span[1] > one.span[0] else "")
            for one in ranges_of(channel, run.dataset.calendar.frequency)
            if one.is_stated
        ]
        kinds = [f"{channel.adstock.kind} adstock", f"{channel.saturation.kind.title()} saturation"]
        groups[", ".join([*kinds, *stated]).replace("none ", "no ").replace("None ", "no ")].append(name)
    if len(groups) == 1:
        return f"Every channel: {next(iter(groups))}."
    return " ".join(f"For {listed(names)}: {kind}." for kind, names in groups.items())


def _priors(run: Run) -> dict[str, str]:
    config, terms = run.config, Terms.of(run.structure)
    own = [
        f"{name} {span(*map(ratio, channel.roi_prior))}"
        for name, channel in config.media.items()
        if channel.roi_prior
    ]
    low, high = config.consensus.media_share
    factor = math.exp(math.exp(priors.ROI_SPREAD[0]))
    level = (
        f"assumes little of how much paid media drives, since {terms.target} is a net figure"
        if run.dataset.is_net.any()
        else f"expects paid media to drive {low:.0%} to {high:.0%} of {terms.target}, and leaves a small "
        "chance for next to nothing or nearly everything"
    )
    shared = (
        f"Before seeing the data, the consensus {level}. "
        f"It expects channels to be alike: typically within a factor of {factor:.1f} of a "
        f"common {terms.measure}, and {priors.CHANCE_OF_NO_EFFECT:.0%} of them to have no effect at all."
    )
    if not terms.is_cost:
        shared += f" It leans gently toward an overall ROI of {_range(priors.ORDINARY_ROI)}."
    returns = [shared] * (len(own) < len(config.media))
    if own:
        returns.append(
            f"Your own 90% intervals for {terms.measure}: {listed(own, 12)}. Strong evidence overrules them."
        )
    return {
        "Priors on returns": " ".join(returns),
        "Priors on curves": (
            f"90% intervals, unless the config narrows them: a mean delay of {_spread(THETA)} "
            f"days for geometric adstock, a Hill slope of {_spread(SLOPE)}, and half of the full "
            f"effect at {_spread(HALF_SATURATION)} times the usual spend. An always-on channel is unlikely "
            "to return more on extra spend than on average."
        ),
    }


def _lambda(run: Run) -> str:
    ridge, front = run.config.ridge, run.search.front.set_index("id")
    kind = {0.0: "ridge", 1.0: "lasso"}.get(ridge.l1_ratio, f"elastic net (l1_ratio {ridge.l1_ratio:g})")
    model = run.model.id if run.model.id in front.index else run.search.selected
    value = f" It is {amount(front['lambda'].to_dict()[model])} in model {model}."
    reach = " The consensus has its priors in place of it." if run.consensus else ""
    return (
        f"The {kind} penalty shrinks effects toward zero, which steadies channels that move together.{value}"
        f"{reach} `mmm diagnose` shows what it changes."
    )


def _rssd(run: Run) -> str:
    weight = run.config.objectives.decomp_rssd
    if "decomp_rssd" not in errors_of(run):
        return "With one channel it says nothing."
    if not weight:
        return "It is off: the search doesn't favour models whose effects follow spend."
    return (
        f"The search favours models whose effect shares lie near the spend shares (weight {weight:g}). That "
        "is a belief that the past budget was about right, and it pulls the ridge models' returns together."
    )


def _validation(config: Config) -> str:
    if config.search.train_size == 1:
        return (
            "Every error here is measured on the rows that were fitted. `mmm validate` tests on unseen ones."
        )
    return (
        f"The search trained on the first {percent(config.search.train_size)} of the window and scored "
        "NRMSE on half of the rest. The models shown were then fitted to every row."
    )


def _spread(parameter: Parameter) -> str:
    return _range((parameter.mean, math.hypot(parameter.sd, parameter.shared_sd)))


def _range(lognormal: tuple[float, float]) -> str:
    mean, sd = lognormal
    return span(*(f"{float(f'{math.exp(mean + side * _Z90 * sd):.2g}'):g}" for side in (-1, 1)))
