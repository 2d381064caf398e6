"""`mmm import-robyn`, on files that R Robyn exported."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import plain_formulas as plain
import pytest
from small_markets import QUICK
from typer.testing import CliRunner

import mmm
from mmm.cli.app import build_app
from mmm.config import load_config
from mmm.errors import InputError
from mmm.model import prophet

FIXTURES = Path(__file__).parents[1] / "fixtures" / "robyn"
GEOMETRIC, WEIBULL = FIXTURES / "RobynModel-1_2_1.json", FIXTURES / "RobynModel-1_21_1.json"
DATA = FIXTURES / "data.csv"
TABLE = pd.read_csv(DATA)
pytestmark = pytest.mark.filterwarnings("ignore:::prophet.forecaster")  # its own use of pandas
_FIND_SPEC = prophet.find_spec


@pytest.fixture(autouse=True)
def without_prophet(monkeypatch):
    """Most of an import is the same either way, and quicker without."""
    monkeypatch.setattr(prophet, "find_spec", lambda _: None)


@pytest.fixture
def with_prophet(without_prophet, monkeypatch):
    monkeypatch.setattr(prophet, "find_spec", _FIND_SPEC)
    if not prophet.has_prophet():
        pytest.skip("the extra [prophet] is not installed")


@pytest.fixture
def edited(tmp_path):
    """A copy of an export, after a function has changed its content."""

    def write(change, source=GEOMETRIC):
        content = json.loads(source.read_text())
        change(content)
        (path := tmp_path / "edited.json").write_text(json.dumps(content))
        return path

    return write


def robyns_totals(export):
    content = json.loads(export.read_text())
    inputs = content["InputCollect"]
    ours = dict(zip(inputs.get("paid_media_selected", []), inputs["paid_media_spends"], strict=False))
    ours |= {"(Intercept)": "intercept", "holiday": "holidays"}
    rows = content["ExportedModel"]["summary"]
    return pd.Series({ours.get(row["variable"], row["variable"]): row["decompAgg"] for row in rows})


def assert_has_robyns_media(run, export):
    channels = list(run.dataset.channels)
    np.testing.assert_allclose(run.contributions[channels].sum(), robyns_totals(export)[channels], rtol=1e-6)


def topics(run):
    return [finding.topic for finding in run.findings]


def command(*arguments):
    result = CliRunner().invoke(build_app(), list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


@pytest.mark.parametrize("export", [GEOMETRIC, WEIBULL], ids=["geometric", "weibull"])
def test_media_contributions_are_robyns(export):
    run = mmm.import_robyn(export, DATA).run
    assert_has_robyns_media(run, export)
    assert run.contributions["price"].sum() == pytest.approx(robyns_totals(export)["price"], rel=1e-6)
    assert run.contributions["predicted"].sum() == pytest.approx(run.contributions["actual"].sum())
    assert run.channels["roi_low"].isna().all()
    assert "no intervals" in run.findings[0].message
    assert "Imported baseline" in topics(run)


def assert_is_robyns_whole_model(run, export):
    assert_has_robyns_media(run, export)
    totals, fit = robyns_totals(export), run.contributions
    np.testing.assert_allclose(fit[totals.index].sum(), totals, rtol=0, atol=1e-4 * fit["actual"].sum())
    assert "Imported baseline" not in topics(run)


@pytest.mark.parametrize("export", [GEOMETRIC, WEIBULL], ids=["geometric", "weibull"])
def test_with_prophet_the_baseline_is_robyns_too(export, with_prophet):
    assert_is_robyns_whole_model(mmm.import_robyn(export, DATA).run, export)


def test_the_demo_export_with_its_embedded_data(shared, with_prophet):
    export = shared / "reference" / "robyn" / "demo" / "RobynModel-3_1998_1.json"
    run = mmm.import_robyn(export).run
    assert_is_robyns_whole_model(run, export)
    nrmse = run.model.noise.sd[0, 0] / np.ptp(run.contributions["actual"])
    assert nrmse == pytest.approx(run.candidates["nrmse"][0], rel=1e-4)


def test_other_holidays_give_an_estimated_baseline(edited, with_prophet):
    for country, expected in {
        "US": {"Imported baseline"},
        "Narnia": {"Imported baseline", "Holidays"},
    }.items():
        export = edited(lambda content, code=country: content["InputCollect"].update(prophet_country=[code]))
        run = mmm.import_robyn(export, DATA).run
        assert_has_robyns_media(run, export)
        assert expected <= set(topics(run))


@pytest.mark.parametrize("country", ["AT", "CH", "NL"])
def test_holidays_on_other_dates_are_named_as_the_reason(country, edited, with_prophet):
    """Neighbours share most of Germany's holidays, so the baseline's totals come close to Robyn's."""
    export = edited(lambda content: content["InputCollect"].update(prophet_country=[country]))
    (note,) = (
        each for each in mmm.import_robyn(export, DATA).run.findings if each.topic == "Imported baseline"
    )
    assert "can't be rebuilt" in note.message and "holiday dates probably differ" in note.message


@pytest.mark.parametrize("source", [GEOMETRIC, WEIBULL], ids=["geometric", "weibull"])
def test_an_export_from_before_3_11_takes_its_length_from_the_table(source, edited):
    export = edited(lambda content: content["InputCollect"].pop("totalObservations"), source)
    run = mmm.import_robyn(export, DATA).run
    assert_has_robyns_media(run, source)
    assert run.config == mmm.import_robyn(source, DATA).run.config


def test_the_settings_come_over():
    geometric, weibull = (mmm.import_robyn(export, DATA).run.config for export in (GEOMETRIC, WEIBULL))
    assert geometric.media["social"].exposure == "social_impressions"
    assert (geometric.search.train_size, weibull.search.train_size) == (0.7, 1)
    assert (geometric.ridge.penalty, weibull.ridge.penalty) == (1, (0, 1))
    assert weibull.media["tv"].adstock.scale == (0, 19)
    assert [test.scope for test in weibull.lift_tests] == list(
        pd.read_csv(FIXTURES / "lift.csv")["calibration_scope"]
    )


@pytest.mark.parametrize("is_embedded", [True, False])
def test_the_folder_loads_and_its_config_runs(is_embedded, edited, tmp_path):
    def embed(content):
        content["Extras"] = {"raw_data": TABLE.to_dict("records")}

    folder = tmp_path / "out"
    given = [edited(embed)] if is_embedded else [WEIBULL, "--data", DATA]
    assert "no intervals" in command("import-robyn", *given, "--out", folder)
    loaded, config = mmm.load(folder), load_config(folder / "config.yaml")
    assert_has_robyns_media(loaded, given[0])
    assert config.changed(data={"path": None}) == loaded.config.changed(data={"path": None})
    run = mmm.run(config.changed(**QUICK))
    assert np.isfinite(run.channels["roi_low"]).all()
    run.save(folder)
    assert config.data.path.exists() and (folder / "config.yaml").exists()


@pytest.mark.parametrize("baseline", ["with_prophet", "without_prophet"])
def test_planning_starts_from_robyns_figures(baseline, request):
    request.getfixturevalue(baseline)
    run = mmm.import_robyn(GEOMETRIC, DATA).run
    plan = mmm.allocate(run).channels.set_index("channel")
    np.testing.assert_allclose(plan["response"], robyns_totals(GEOMETRIC)[plan.index], rtol=1e-6)
    assert plan["planned_response"].sum() > plan["response"].sum()
    future = mmm.forecast(run).periods
    assert future["predicted"].mean() == pytest.approx(TABLE["revenue"].iloc[-52:].mean(), rel=0.25)


def test_a_users_config_is_not_overwritten(tmp_path):
    (tmp_path / "config.yaml").write_text("mine")
    with pytest.raises(InputError, match=r"config\.yaml exists"):
        command("import-robyn", GEOMETRIC, "--data", DATA, "--out", tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["config.yaml"]


def test_an_export_from_before_3_12(edited):
    """Those modelled spend, placed gamma within the stock's range, and kept four decimals."""

    def make_older(content):
        inputs, model = content["InputCollect"], content["ExportedModel"]
        del inputs["paid_media_selected"]
        model |= content.pop("ModelsCollect")
        model["hyper_values"] = {
            key.replace("_impressions", ""): value for key, value in model["hyper_values"].items()
        }
        for row in model["summary"]:
            name = row["variable"] = row["variable"].replace("_impressions", "")
            if f"{name}_thetas" in model["hyper_values"]:
                theta, alpha, gamma = (
                    model["hyper_values"][f"{name}_{key}s"][0] + 4e-5 for key in ("theta", "alpha", "gamma")
                )
                stock = plain.adstock(TABLE[name], plain.lag_weights("geometric", theta, None, len(TABLE)))[
                    10:
                ]
                row["decompAgg"] = (
                    row["coef"] * plain.hill(stock, alpha, stock.min() + gamma * np.ptp(stock)).sum()
                )

    imported = mmm.import_robyn(edited(make_older), DATA)
    assert 1e-6 < imported.agreement["difference"].max() < 1e-3
    assert imported.run.config.media["social"].exposure is None
    assert imported.run.config.search.train_size == 0.7
    assert any("rounded" in finding.message for finding in imported.run.findings)


def test_a_refreshed_export_may_total_only_its_new_rows(edited):
    newest = mmm.import_robyn(GEOMETRIC, DATA).run.contributions.iloc[-13:]

    def as_refreshed(content):
        content["InputCollect"]["refreshAddedStart"] = [f"{newest['date'].iloc[0]:%Y-%m-%d}"]
        for row in content["ExportedModel"]["summary"][-7:]:
            row["decompAgg"] = newest[row["variable"].replace("_impressions", "")].sum()

    assert_has_robyns_media(mmm.import_robyn(edited(as_refreshed), DATA).run, GEOMETRIC)


def test_a_lift_test_that_cannot_be_used_is_left_out_and_named(edited):
    export = edited(
        lambda content: content["InputCollect"]["calibration_input"][1].update(liftEndDate="2031-01-01")
    )
    run = mmm.import_robyn(export, DATA).run
    assert len(run.dataset.lift_tests) == 5
    assert any("Left out video from 2024-04-08" in finding.message for finding in run.findings)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (None, "--data"),
        (TABLE.drop(columns="radio"), "radio"),
        (TABLE.assign(search=TABLE["search"].to_numpy()[::-1] ** 2), '"search" contributes'),
    ],
    ids=["none", "missing column", "other values"],
)
def test_data_that_robyn_did_not_see_is_refused(data, message):
    with pytest.raises(InputError, match=message):
        mmm.import_robyn(WEIBULL, data)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (GEOMETRIC.read_bytes()[:3000], "not whole JSON"),
        (b"\x1f\x8b\x08\x00\xff\xfe", "not whole JSON"),
        (b"[" * 5000, "not whole JSON"),
        (b"[1, 2]", "not a Robyn export"),
        (b'{"format": "mmm model"}', "not a Robyn export"),
        (b'{"InputCollect": {}}', "no model"),
        (b'{"InputCollect": 3, "ExportedModel": "x"}', "damaged at InputCollect"),
    ],
    ids=range(8),
)
def test_a_foreign_file_is_refused(content, message, tmp_path):
    (path := tmp_path / "model.json").write_bytes(content)
    with pytest.raises(InputError, match=message):
        mmm.import_robyn(path, DATA)


def places(node, path=()):
    """Every path in a JSON value, taking only the last item of each list."""
    children = (
        node.items()
        if isinstance(node, dict)
        else list(enumerate(node))[-1:]
        if isinstance(node, list)
        else ()
    )
    for key, child in children:
        yield (*path, key)
        yield from places(child, (*path, key))


def test_damage_gives_a_clear_error_or_robyns_figures(edited):
    rng, refused = np.random.default_rng(1000), 0
    paths = list(places(json.loads(WEIBULL.read_text())))
    for index in rng.choice(len(paths), 40, replace=False):
        *parents, key = paths[index]

        def damage(content, parents=parents, key=key):
            for parent in parents:
                content = content[parent]
            content[key] = [None, "text", -3, 0, 1e300, [], [1, 2, 3], {"a": 1}][rng.integers(8)]

        try:
            run = mmm.import_robyn(edited(damage, WEIBULL), TABLE).run
        except InputError:
            refused += 1
        else:
            paid = list(run.dataset.paid)
            np.testing.assert_allclose(run.contributions[paid].sum(), robyns_totals(WEIBULL)[paid], rtol=0.01)
    assert refused > 3
