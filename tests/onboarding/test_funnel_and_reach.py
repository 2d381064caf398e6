"""Brand queries, visits, reach and frequency get their own roles."""

import mmm
from tests.inputs.roles.business import business, jitter

FRAME = business(5)


def test_queries_and_visits_are_the_funnel_and_never_controls():
    names = ["brand_queries", "visits", "mobile_visits", "facebook_sessions", "checkouts"]
    frame = FRAME.assign(**{name: (9e3 + FRAME.tv_spend) * jitter(FRAME, 0.2, len(name)) for name in names})
    proposal = mmm.init(frame)
    assert (list(proposal.config.funnel), list(proposal.config.controls)) == (names[:2], ["price"])
    assert sorted(proposal.left_out) == sorted(names[2:]) and not proposal.problems
    assert "funnel:" in proposal.text


def test_visits_that_are_the_target_again_are_left_out():
    assert list(mmm.init(FRAME.assign(visits=(FRAME.revenue / 3).round())).left_out) == ["visits"]


def test_reach_and_frequency_are_paired_in_place_of_impressions():
    frame = FRAME.assign(tv_frequency=1 + jitter(FRAME, 0.3), tv_impressions=80 * FRAME.tv_spend)
    frame["tv_reach"] = (frame.tv_impressions / frame.tv_frequency).round()
    proposal = mmm.init(frame)
    tv = proposal.config.media["tv"]
    assert (tv.reach, tv.frequency, tv.exposure) == ("tv_reach", "tv_frequency", None)
    assert list(proposal.left_out) == ["tv_impressions"] and not proposal.problems
    assert mmm.init(frame.eval("tv_frequency = tv_frequency / 10")).config.media["tv"].reach is None
