"""Which channel each row of a spend file belongs to."""

import re
from dataclasses import dataclass

import numpy as np

from mmm.arrays import Ints, Mask, Texts
from mmm.config.fields import Names, as_tuple
from mmm.config.side_files import SpendFileConfig
from mmm.dataset import Finding
from mmm.formatting import listed
from mmm.inputs.assembly.exports import CAMPAIGN_HEADERS
from mmm.inputs.files.table import InputTable


@dataclass(frozen=True, eq=False)
class Assignment:
    labels: list[str]
    """The channels, as the file or its settings name them. A label may recur."""
    label_of: Ints
    """(rows,)."""
    names: Texts
    name_of: Ints
    """What to call each row in a message: its campaign where patterns were tried, or else its label."""
    ignored: Mask
    findings: list[Finding]


def assign_rows(table: InputTable, settings: SpendFileConfig) -> Assignment:
    """By the campaign's name, or else the channel column, or else the name of the file."""
    column = settings.channel or (None if settings.name else table.find("channel"))
    own = settings.name or settings.path.stem
    label_of, names = table.labels(column) if column else (np.zeros(len(table), np.int64), np.array([own]))
    labels = [name or settings.name or "" for name in names.tolist()]
    name_of, ignored, findings = label_of, _matching(names, settings.ignore)[label_of], []
    campaign = settings.campaign or table.find(*CAMPAIGN_HEADERS)
    if settings.campaigns or (campaign and settings.ignore):
        campaign_of, campaigns = table.labels(campaign or column or "campaign")
        taken = _matching(campaigns, settings.ignore)
        ignored |= taken[campaign_of]
    if settings.campaigns:
        names, name_of, shown = campaigns, campaign_of, []
        for label, patterns in settings.campaigns.items():
            matched = _matching(campaigns, patterns) & ~taken
            taken |= matched
            label_of = np.where(matched[campaign_of], len(labels), label_of)
            labels.append(label)
            shown.append(f"{label} has {listed(campaigns[matched], 3) or 'none'}")
        findings.append(Finding("note", "Campaigns", f"{table.name}: {'; '.join(shown)}."))
    if column:
        unnamed = np.array([not label for label in labels])[label_of] & ~ignored
        table.complain(column, unnamed, "names no channel. Fill in every row.")
    return Assignment(labels, label_of, names, name_of, ignored, findings)


def _matching(names: Texts, patterns: Names) -> Mask:
    """Only `*` is special, since campaign names are full of brackets and question marks."""
    matched = np.zeros(len(names), bool)
    for pattern in as_tuple(patterns):
        first, *rest = map(re.escape, " ".join(pattern.split()).split("*"))
        # Atomic groups keep the time linear, however many stars there are.
        middle = "".join(f"(?>.*?{part})" for part in rest[:-1])
        whole = re.compile(first + middle + (f".*{rest[-1]}" if rest else ""), re.I)
        matched |= np.array([bool(whole.fullmatch(name)) for name in names.tolist()], bool)
    return matched
