"""A plan that `allocate` wrote reads back, whatever the habits of the data."""

from dataclasses import replace

import pytest

from mmm.output import write_files
from mmm.planning.plan_file import read_plan
from mmm.planning.schedule import usual_schedule


def spend_in(path, run, name="tv"):
    run = run.restructured(replace(run.structure, config=run.config.changed(data={"decimal": "comma"})))
    plan = read_plan(path, run, usual_schedule(run.dataset, 0))
    return plan.amounts[name][0, plan.rows].tolist()


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (("1234.5", "123.456"), [1234.5, 123.456]),
        (("0.0", "123.456"), [0, 123.456]),
        (("1.500", "2.250"), [1500, 2250]),
        (('"1234,5"', '"1.500,25"'), [1234.5, 1500.25]),
    ],
)
def test_a_copy_keeps_its_points_and_a_typed_plan_the_datas_mark(small_run, tmp_path, cells, expected):
    (path := tmp_path / "plan.csv").write_text("date,tv\n2025-06-30,{}\n2025-07-07,{}\n".format(*cells))
    assert spend_in(path, small_run) == expected


def test_our_own_file_is_never_ambiguous(small_run, tmp_path):
    write_files(tmp_path, "allocate", {"allocation_plan.csv": "date,tv,a;b;c;d\n2025-06-30,123.456,1\n"})
    assert spend_in(tmp_path / "allocation_plan.csv", small_run) == [123.456]


def test_a_semicolon_in_a_name_is_no_separator(small_run, tmp_path):
    (path := tmp_path / "plan.csv").write_text("date,tv,a;b;c;d;e;f;g;h;i\n2025-06-30,12.5,1\n")
    assert spend_in(path, small_run) == [12.5]
