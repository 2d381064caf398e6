"""A run's answer, in the terminal."""

from mmm.cli.terminal import print_findings, print_table, say
from mmm.formatting import amount, percent, ratio, span, whole_percent
from mmm.model import CONSENSUS
from mmm.results import PARETO, Run
from mmm.results.tables import cost_per, media_share


def print_run(run: Run) -> None:
    dataset, search = run.dataset, run.search
    dates = dataset.calendar.dates[dataset.window]
    markets = f", {len(dataset.markets)} markets" if dataset.is_panel else ""
    extent = f"{dates[0]} to {dates[-1]}, {len(dates)} {dataset.calendar.period_name}s{markets}"
    say()
    print_table(_channel_columns(run), f"{extent}: {run.model.id} model")
    if dataset.lift_tests:
        print_table(_lift_columns(run), "Lift tests")
    share, low, high = media_share(run.model)
    doubt = f" (90%: {span(percent(low), percent(high))})" if run.model.draws > 1 else ""
    say(f"Paid media drove {percent(share)} of {run.config.data.target}{doubt}.")
    say(f"Searched {search.evaluated:,} candidates. Cluster winners: {', '.join(search.winners)}.")
    say(f"The pareto model is {search.selected}. {search.reason}")
    if run.model.id == CONSENSUS and not low <= (other := media_share(run.using(PARETO).model)[0]) <= high:
        say(
            f"It gives paid media {percent(other)}, outside the consensus's interval. Go by the consensus, "
            "which weighs all the models that fit."
        )
    if run.consensus and run.model.id != CONSENSUS:
        say("The intervals are the consensus's, stretched to hold this model's figures.")
    say()
    print_findings(run.findings + run.health)


def _channel_columns(run: Run) -> dict[str, list[str]]:
    table = run.channels
    as_cost = run.config.data.target_type == "conversions"
    measure = "cpa" if as_cost else "roi"
    columns = {
        "Channel": list(table["channel"]),
        "Spend": [amount(value) for value in table["spend"]],
        "Spend\nshare": [percent(value) for value in table["spend_share"]],
        "Effect\nshare": [percent(value) for value in table["effect_share"]],
        measure.upper(): [ratio(value) for value in table[measure]],
    }
    if run.consensus:
        ends = zip(table[f"{measure}_low"], table[f"{measure}_high"], strict=True)
        columns["90% interval"] = [span(ratio(low), ratio(high)) for low, high in ends]
        columns["From\ndata"] = [
            whole_percent(value) for value in table["data_weight"].where(table["spend"] > 0)
        ]
        other = PARETO if run.model.id == CONSENSUS else CONSENSUS
        roi = table[f"{other}_roi"].to_numpy()
        columns[f"{other.title()}\n{measure.upper()}"] = [
            ratio(value) for value in (cost_per(roi) if as_cost else roi)
        ]
    return columns


def _lift_columns(run: Run) -> dict[str, list[str]]:
    tests = run.lift_tests
    return {
        "Channel": list(tests["channel"]),
        "Start": [f"{day:%Y-%m-%d}" for day in tests["start"]],
        "End": [f"{day:%Y-%m-%d}" for day in tests["end"]],
        "Measured": [amount(value) for value in tests["measured"]],
        "Error": [amount(value) for value in tests["standard_error"]],
        "Modelled": [amount(value) for value in tests["modelled"]],
    }
