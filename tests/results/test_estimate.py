"""The rule for a figure and its interval, and the brief that shows it."""

import numpy as np
import pytest

from mmm.dataset import Finding
from mmm.formatting import ratio
from mmm.results.brief import Brief, Column, as_cells
from mmm.results.estimate import Estimate

DRAWS = np.arange(101.0)


@pytest.mark.parametrize(("value", "ends"), [(50, (5, 95)), (2, (2, 95)), (120, (5, 120))])
def test_the_interval_is_the_middle_90_percent_stretched_to_hold_the_figure(value, ends):
    assert Estimate.of(value, DRAWS) == pytest.approx((value, *ends))
    both = Estimate.of(np.array([value, 100]), np.column_stack([DRAWS, 2 * DRAWS]))
    np.testing.assert_allclose(both, [(value, 100), (ends[0], 10), (ends[1], 190)])


def test_one_draw_gives_no_interval():
    lone = Estimate.of(3.0, np.array([3.0]))
    assert lone.interval_text(ratio) == ""
    assert as_cells([Column.of("ROI", lone.map(np.atleast_1d), ratio)]) == {"ROI": ["3.00"]}


def test_a_cost_takes_its_low_end_from_the_highest_return():
    assert Estimate(20.0, 0.0, 50.0).per(100).as_cost() == (5, 2, np.inf)
    assert np.isnan(Estimate(20.0, 0.0, 50.0).per(0)).all()


def test_a_brief_keeps_users_text_as_text():
    name = "<img src=x>"
    brief = Brief(name, [Column(name, [name])], [Finding("note", name, name)], notes=[name])
    assert "<img" not in brief.html()
    assert brief.text().count(name) == 3


@pytest.mark.parametrize("model", ["consensus", "pareto"])
def test_terminal_notebook_and_page_tell_a_run_alike(small_run, model, capsys):
    import mmm
    from mmm.cli.run_summary import print_run

    run = small_run.using(model)
    print_run(run)
    tv = run.channels.iloc[0]
    report = mmm.report(run)
    assert repr(report).startswith(run.brief.verdict)
    for shown in (capsys.readouterr().out, repr(run), run._repr_html_(), report.html()):
        assert f"{ratio(tv['roi_low'])} to {ratio(tv['roi_high'])}" in shown
        assert run.brief.verdict.split(": ")[1] in shown


def test_a_warning_does_not_depend_on_its_topics_words(small_run):
    from dataclasses import replace

    marked, lookalike = Finding("review", "Any", "", True), Finding("review", "Media share", "")
    warnings = replace(small_run, findings=(marked, lookalike)).warnings
    assert marked in warnings
    assert lookalike not in warnings
