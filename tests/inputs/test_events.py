from datetime import date

import pytest

from mmm.dataset import Event
from tests.inputs.market import findings, read, refusal, saved, table

SALE = {"name": "Sale", "start": "2022-06-13", "end": "2022-06-26", "after": 14}


def test_a_file_and_a_list_agree(tmp_path):
    text = "Event;Start date;End date;Days after\nSale;13.06.2022;26.06.2022;14\nSale ;24.12.2025;;\n"
    expected = (
        Event("Sale", date(2022, 6, 13), date(2022, 6, 26), after=14),
        Event("Sale", date(2025, 12, 24), date(2025, 12, 24)),
    )
    assert read(table(), events=saved(tmp_path, text)).events == expected
    assert read(table(), events=[SALE, {"name": "sale", "start": "2025-12-24"}]).events == expected


def test_a_column_of_ends_may_be_empty(tmp_path):
    (event,) = read(table(), events=saved(tmp_path, "name,start,end\nlaunch,2022-03-14,\n")).events
    assert event.end == date(2022, 3, 14)


@pytest.mark.parametrize(
    ("row", "words"),
    [
        ("sale,2022-06-13,2022-06-01,0", "before it starts"),
        (",2022-06-13,2022-06-20,0", "name"),
        ("sale,2022-06-13,2022-06-20,-1", "after"),
        ("sale,2022-06-13,,some", "not a number"),
        ("sale,soon,2022-06-20,0", "soon"),
    ],
)
def test_a_bad_row_is_refused(row, words, tmp_path):
    text = f"name,start,end,after\nlaunch,2022-03-14,2022-03-20,0\n{row}\n"
    (problem,) = refusal(table(), events=saved(tmp_path, text))
    assert words in problem


def test_an_event_that_was_never_seen_is_pointed_out():
    coming = {"name": "Sale", "start": "2025-06-09"}
    assert "Events" not in findings(table(), events=[SALE, coming])
    assert "holds launch" in findings(table(), events=[SALE, coming | {"name": "launch"}])["Events"]
