"""How far a test may grow when one of the usual size couldn't see its effect."""

from collections.abc import Sequence
from dataclasses import replace

from mmm.config.geo_test import GeoTestConfig
from mmm.dataset import Calendar, Finding
from mmm.experiments.design.layout import DesignLayout
from mmm.formatting import whole_percent

# Past a half, the controls become the noisier group.
_LARGEST_SHARE = 0.5
_LONG_LENGTHS = {"daily": (84, 126, 182), "weekly": (12, 18, 26), "monthly": (4, 6), "quarterly": (2,)}


def widened(config: GeoTestConfig, layout: DesignLayout) -> tuple[GeoTestConfig, DesignLayout]:
    """With up to half the markets and of the target, where the user has set no limit."""
    limits = {
        "share": max(layout.most_share, _LARGEST_SHARE),
        "most_markets": max(layout.most_markets, int(layout.usable.sum()) // 2),
    }
    design = config.design.model_copy(
        update=limits | config.design.model_dump(include=set(limits), exclude_unset=True, exclude_none=True)
    )
    assert design.most_markets
    return (
        config.model_copy(update={"design": design}),
        replace(layout, most_share=design.share, most_markets=design.most_markets),
    )


def long_lengths(calendar: Calendar, layout: DesignLayout) -> list[int]:
    return rehearsable(_LONG_LENGTHS[calendar.frequency], calendar, layout)


def rehearsable(lengths: Sequence[int], calendar: Calendar, layout: DesignLayout) -> list[int]:
    """Of some lengths in the calendar's periods, those that the layout's past can rehearse in full."""
    past_days = layout.past.sum() * layout.regions.calendar.period_days
    return [each for each in lengths if 2 * each * calendar.period_days <= past_days]


def size_finding(usual_power: float, lengths_setting: str) -> Finding:
    message = (
        f"A test of the usual size would have a power of only {whole_percent(usual_power)}, so this one is "
        f"larger. To limit it, set design.share or {lengths_setting}."
    )
    return Finding("note", "Size", message)
