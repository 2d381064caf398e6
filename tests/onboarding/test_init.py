import json
import subprocess
import sys

import numpy as np
import pytest
from typer.testing import CliRunner

import mmm
from mmm.cli.app import build_app
from mmm.config import load_config
from tests.inputs.market import ROOT, UNTIDY, changed, panel, saved, table


def test_roles_are_guessed_and_the_target_in_disguise_is_left_out():
    frame = table().rename(columns={"tv": "TV Spend"})
    noise = np.random.default_rng(1).uniform(1, 9, (5, 104))
    frame = frame.assign(
        tv_grps=noise[0], tv_cpm=noise[1], newsletter=noise[2], orders=noise[3], competitor_spend=noise[4],
        fees=frame["revenue"] * 0.03, total_spend=frame["TV Spend"] + frame["search"], week_no=range(104),
        event=["none", "fair"] * 52,
    )  # fmt: skip
    proposal = mmm.init(frame)
    config = proposal.config
    assert {name: (paid.spend, paid.exposure) for name, paid in config.media.items()} == {
        "tv": ("TV Spend", "tv_grps"),
        "search": (None, None),
    }
    assert (list(config.organic), list(config.controls)) == (
        ["newsletter"],
        ["price", "competitor_spend", "event"],
    )
    assert set(proposal.left_out) == {"tv_cpm", "orders", "fees", "total_spend", "week_no"}
    assert "# Left out, as it is revenue on another scale: fees" in proposal.text
    assert not proposal.problems


def test_an_exposure_with_gaps_is_not_paired():
    proposal = mmm.init(table().assign(tv_impressions=[0] * 30 + [500, 900] * 37))
    assert (proposal.config.media["tv"].exposure, proposal.config.organic) == (None, {})
    assert "another measure of tv: tv_impressions" in proposal.text


def test_the_text_is_the_config_whatever_the_names(tmp_path):
    names = {"tv": "on", "search": "a: {b}, #c", "price": "Preis 'ü' 1.50"}
    path = saved(tmp_path, table().rename(columns=names), "my data #1.csv")
    proposal = mmm.init(path, spend=list(names.values()), folder=tmp_path)
    assert load_config(saved(tmp_path, proposal.text, "run.yaml")) == proposal.config
    assert set(proposal.config.media) == set(names.values())


def test_a_panel_and_conversions_are_recognised():
    data = mmm.init(panel(north=60, south=60).rename(columns={"revenue": "signups"})).config.data
    assert (data.market, data.target, data.target_type) == ("region", "signups", "conversions")


def test_an_unclear_target_is_asked_for():
    frame = table().rename(columns={"revenue": "footfall"})
    with pytest.raises(mmm.InputError, match="--target"):
        mmm.init(frame)
    assert mmm.init(frame, target="Footfall").config.data.target == "footfall"


def test_problems_in_the_data_come_with_the_proposal():
    assert "is negative" in mmm.init(changed(table(), 3, tv=-1)).problems[0]


@pytest.mark.parametrize(
    ("name", "spend_file"),
    [
        ("german-excel.csv", None),
        ("title-and-total.csv", None),
        ("workbook.xlsx", None),
        ("long-target.csv", UNTIDY / "long-spend.csv"),
    ],
)
def test_untidy_files_need_no_edit(name, spend_file):
    checked = mmm.check(mmm.init(UNTIDY / name, spend_file=spend_file).config)
    totals = {"revenue": checked.target_total, **checked.channels.set_index("channel")["spend"]}
    assert totals == pytest.approx(json.loads((UNTIDY / "expected.json").read_text())["totals"])


@pytest.mark.parametrize("name", ["conjura-apparel", "retailer-stan", "meridian-geo"])
def test_public_files_need_no_edit(shared, name):
    folder = shared / "files" / "public" / name
    about = json.loads((folder / "about.json").read_text())
    checked = mmm.check(mmm.init(folder / about["file"]).config)
    columns = [paid.spend or key for key, paid in checked.config.media.items()]
    assert dict(zip(columns, checked.channels["spend"], strict=False)) == pytest.approx(
        about["expected"]["spend_totals"]
    )
    assert checked.target_total == pytest.approx(about["expected"]["target_total"])
    assert list(checked.config.controls) == about["controls"]


def test_init_writes_a_config_that_check_reads_and_never_overwrites(tmp_path):
    app, runner, out = build_app(), CliRunner(), tmp_path / "configs" / "run.yaml"
    arguments = ["init", str(saved(tmp_path, table().rename(columns={"tv": "[bold]tv"}))), "--out", str(out)]
    assert runner.invoke(app, arguments).exit_code == 0
    assert "path: ../sales.csv" in out.read_text()
    shown = runner.invoke(app, ["check", str(out)]).output
    assert all(text in shown for text in ["104 weeks", "[bold]tv", f"{table()['tv'].sum():,.2f}"])
    out.write_text("mine")
    assert isinstance(runner.invoke(app, arguments).exception, mmm.InputError)
    assert out.read_text() == "mine"


def test_check_does_not_load_the_fitting_libraries():
    script = "import sys, mmm; mmm.check('configs/demo.yaml')\n"
    script += "print({'numba', 'nevergrad', 'pymoo'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True).strip() == "set()"


def test_a_proposal_and_a_check_show_themselves_briefly():
    proposal = mmm.init(table())
    checked = mmm.check(proposal.config, table())
    assert repr(proposal) == proposal.text
    assert len(repr(checked).splitlines()) == 1 + len(checked.channels) + len(checked.findings)


def test_a_parquet_column_of_lists_is_passed_over(tmp_path):
    pytest.importorskip("pyarrow")
    table().assign(tags=[[f"a{row}", "b"] for row in range(104)]).to_parquet(tmp_path / "sales.parquet")
    proposal = mmm.init(tmp_path / "sales.parquet")
    assert (list(proposal.config.channels), list(proposal.config.controls)) == (["tv", "search"], ["price"])


def test_a_full_disk_leaves_nothing_in_the_way_of_the_next_try(tmp_path):
    pytest.importorskip("resource")
    out = tmp_path / "run.yaml"
    arguments = ["init", str(saved(tmp_path, table())), "--out", str(out)]
    script = "import resource, runpy; resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))\n"
    script += "runpy.run_module('mmm', run_name='__main__')"
    full = subprocess.run(
        [sys.executable, "-Bc", script, *arguments], cwd=ROOT, capture_output=True, text=True
    )
    assert (full.returncode, "Can't write" in full.stderr, out.exists()) == (2, True, False)
    assert CliRunner().invoke(build_app(), arguments).exit_code == 0
