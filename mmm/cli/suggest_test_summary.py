"""The suggested tests, in the terminal."""

from mmm.experiments.suggest.suggestions import Suggestions
from mmm.formatting import amount, percent
from mmm.reporting.terminal import print_findings, print_table, say


def print_suggestions(suggestions: Suggestions) -> None:
    tests, period = suggestions.by_channel, suggestions.run.dataset.calendar.period_name
    columns = {
        "Channel": list(tests["channel"]),
        "Start": [f"{day:%Y-%m-%d}" for day in tests["start"]],
        f"{period.title()}s": [str(periods) for periods in tests["periods"]],
        "Withheld": [percent(share) for share in tests["withheld"]],
        "Given\nup": [amount(value) for value in tests["given_up"]],
        "Doubt\nremoved": [percent(value) for value in tests["narrowing"]],
        "Gain\na year": [amount(value) for value in tests["gain"]],
    }
    say()
    print_table(columns, f"Each channel's most useful test, in {suggestions.run.config.data.target}")
    print_findings(suggestions.findings, passes=True)
    say(f"\n{suggestions.verdict}", "bold")
