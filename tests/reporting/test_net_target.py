"""A net target has no shares, whatever the sign of its total."""

import pytest

from mmm.diagnostics.validation.folds import markets_known_by
from mmm.reporting.pages.run.assumptions import assumptions
from tests.consensus.shop import fit, shop

QUICK = {"consensus": {"chains": 2, "sweeps": 300, "draws": 100}}


@pytest.mark.parametrize("total", [1e6, -1e7])
def test_the_report_gives_no_share(total, tmp_path):
    table = shop()[0]
    table["revenue"] += total / len(table) - table["revenue"].mean()
    run = fit(table, **QUICK)
    run.save(tmp_path)
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "From the baseline to the total" in page
    assert not any(words in page for words in ("nan%", "of revenue<", "Actual total"))
    assert "net figure" in assumptions(run)["Priors on returns"]


def test_a_negative_total_is_backtested():
    table = shop()[0]
    run = fit(table.assign(revenue=table["revenue"] - 1e6), **QUICK)
    assert markets_known_by(run.dataset, run.config, 117).all()
