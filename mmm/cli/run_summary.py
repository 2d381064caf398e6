"""A run's answer, in the terminal."""

from dataclasses import replace

from mmm.formatting import percent
from mmm.model import CONSENSUS
from mmm.reporting.terminal import print_brief
from mmm.results import PARETO, Run
from mmm.results.payback import payback_notes
from mmm.results.run_brief import channel_columns, lift_columns
from mmm.results.tables import media_share
from mmm.results.terms import Terms


def print_run(run: Run) -> None:
    """Without the findings about the data, which are shown before the fit."""
    brief, search = run.brief, run.search
    notes = [
        *brief.notes,
        *payback_notes(run.channels, run.groups.iloc[-1:], Terms.of(run.structure)),
        f"Searched {search.evaluated:,} candidates. Cluster winners: {', '.join(search.winners)}.",
        f"The pareto model is {search.selected}. {search.reason}",
    ]
    if run.headline == CONSENSUS:
        share, other = media_share(run.model), media_share(run.using(PARETO).model).value
        if other < share.low or other > share.high:
            notes.append(
                f"It gives paid media {percent(other)}, outside the consensus's interval. Go by the "
                "consensus, which weighs all the models that fit."
            )
    more = {"Lift tests": lift_columns(run.lift_tests)} if run.dataset.lift_tests else {}
    if run.config.groups:
        groups = run.groups.rename(columns={"group": "channel"})
        columns = channel_columns(
            groups, Terms.of(run.structure), "spend", "spend_share", "effect_share", "roi"
        )
        more = {"Groups": [replace(columns[0], heading="Group"), *columns[1:]]} | more
    print_brief(replace(brief, notes=notes, findings=run.health), more)
