"""Numbers, tables and findings as a terminal shows them."""

import pytest

from mmm.dataset import Finding
from mmm.formatting import ratio
from mmm.reporting.terminal import print_findings, print_table


@pytest.fixture
def screen(monkeypatch, capsys):
    """The lines that an 80-column terminal has shown."""
    for name, value in {"TTY_COMPATIBLE": "1", "COLUMNS": "80", "TERM": "dumb"}.items():
        monkeypatch.setenv(name, value)
    return lambda: capsys.readouterr().out.splitlines()


@pytest.mark.parametrize(
    ("value", "text"),
    [(0.0608, "0.061"), (0.01, "0.010"), (0.0999, "0.10"), (0.16, "0.16"), (9.999, "10.0"), (0, "0")],
)
def test_a_small_ratio_is_no_more_precise_than_its_neighbours(value, text):
    assert ratio(value) == text


def test_a_wide_table_closes_up_before_it_breaks_a_name(screen):
    columns = {"Channel": ["paid_social_prospecting"]} | {str(n): ["1.2 to 3.4"] for n in range(5)}
    print_table(columns)
    assert ["paid_social_prospecting", *["1.2", "to", "3.4"] * 5] in [line.split() for line in screen()]


def test_a_long_finding_stays_clear_of_the_status_column(screen):
    print_findings([Finding("review", "Fit", "word " * 40)])
    first, *rest = screen()
    assert first.startswith("review Fit: ")
    assert len(rest) == 2
    assert all(line.startswith("       word") and len(line) <= 80 for line in rest)
