import json
from pathlib import Path

import jsonschema
import pytest
import yaml

from mmm.config import load_config, load_yaml
from mmm.config.fields import ConfigSection, Positive
from mmm.config.json_schema import json_schema
from mmm.errors import InputError
from tests.inputs.market import ROOT, saved

HEAD = "data:\n  date: date\n  target: revenue\n"
TV = "media:\n  tv:\n"


def loaded(folder, text):
    return load_config(saved(folder, text, "run.yaml"))


def problems(folder, text):
    with pytest.raises(InputError) as caught:
        loaded(folder, text)
    return caught.value.problems


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (TV + "    spnd: x", 'line 6, media.tv.spnd: unknown key. Did you mean "spend"?'),
        (TV + "    theta: 0.3", "line 6, media.tv.theta: this key belongs under media.NAME.adstock"),
        (TV + "window: [2022-01-01, null]", "line 6, window: this key belongs under data"),
        (
            TV + "  adstock: {kind: none}",
            "line 6, media.adstock: this key belongs under one of the names in media",
        ),
        (TV + "  controls:\n    price: {}", "line 6, media.controls: this key belongs at the top level"),
        (TV + "    radio: {}", 'If it is a name like "tv", indent it the same'),
        (TV + "  tv:", "line 6: media.tv is already set on line 5"),
        (TV + "    adstock: {theta: 1.5}", "line 6, media.tv.adstock.theta: 1.5 must be below 1."),
        (TV + "    adstock: {theta: [0, 1.5]}", "theta[2]: 1.5 must be below 1."),
        (TV + "    adstock: {theta: [0.5, 0.1]}", "write [0.1, 0.5]"),
        (TV + "    adstock: {theta: [0.5]}", "needs two items"),
        (TV + "    adstock: {theta: fast}", '"fast" must be a number or a list'),
        (TV + "    adstock: geometrc", 'Did you mean "geometric"?'),
        (TV + "baseline: {holidays: no}", "to go without, remove the line"),
        (
            TV + "lift_tests:\n- {channel: tv, start: 2022-01-01, end: 2022-02-30, lift: 1}",
            'line 7, lift_tests[1].end: "2022-02-30" must be a date',
        ),
        (TV + "search: {iterations: 1000000, trials: 5}", "at most 1,000,000"),
        ("media: [tv, radio\nselect: pareto", "line 4: this isn't valid YAML"),
        ("medai: [tv]", 'line 4, medai: unknown key. Did you mean "media"?'),
        ("media:", "media: an empty value has too few items"),
        ("", "media: this is required"),
    ],
)
def test_one_mistake_gets_one_sentence(tmp_path, text, expected):
    (problem,) = problems(tmp_path, HEAD + text)
    assert problem.startswith("run.yaml")
    assert expected in problem


def test_all_mistakes_come_together(tmp_path):
    assert (
        len(problems(tmp_path, HEAD + "  date: x\nmedia: {tv: {spnd: a}}\nsearch: {trials: 0}\nselect: best"))
        == 4
    )


def test_a_dict_gets_the_same_errors():
    with pytest.raises(InputError, match=r'^data.targt: unknown key. Did you mean "target"\?$'):
        load_config({"data": {"date": "d", "targt": "t"}, "media": ["tv"]})


def test_yamls_traps(tmp_path):
    text = "media:\n\ton: {spend: 007}\n\t2024:\ncontrols: [no]\n"
    text += "baseline: {holidays: NO, trend: no}\nridge: {lambda: 1e-5}\nconsensus: off"
    config = loaded(tmp_path, HEAD + text)
    assert (list(config.media), config.media["on"].spend, list(config.controls)) == (
        ["on", "2024"],
        "007",
        ["no"],
    )
    assert (config.baseline.holidays, config.baseline.trend, config.consensus.enabled) == ("NO", False, False)
    assert config.ridge.fixed_lambda == 1e-5


def test_anchors_share_settings(tmp_path):
    config = loaded(
        tmp_path,
        HEAD + "media:\n  tv: &slow {adstock: {theta: 0.7}, spend: a}\n  radio: {<<: *slow, spend: b}",
    )
    assert (config.media["radio"].adstock.theta, config.media["radio"].spend) == (0.7, "b")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("a: " + "[" * 30 + "]" * 30, "levels deep"),
        ("a: " + "[" * 2000, "levels deep"),
        ("a: &a [*a]", "contains itself"),
        ("a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(9)), "aliases"),
        ("#" * 300_000, "limit"),
    ],
    ids=range(5),
)
def test_limits(tmp_path, text, words):
    assert words in problems(tmp_path, text)[0]


def test_paths_are_relative_to_the_file(tmp_path):
    config = loaded(tmp_path, HEAD + "  path: a.csv\n  spend_file: b.csv\n" + TV + "lift_tests: c.csv")
    paths = [config.data.path, config.data.spend_file.path, config.lift_tests]
    assert paths == [tmp_path / name for name in ("a.csv", "b.csv", "c.csv")]
    assert config.changed(select="pareto").data == config.data


def test_other_sections_load_the_same_way(tmp_path):
    class Scenario(ConfigSection):
        budget: Positive
        plan: Path

    assert (
        load_yaml(saved(tmp_path, "budget: 1e6\nplan: p.csv", "s.yaml"), Scenario).plan == tmp_path / "p.csv"
    )
    with pytest.raises(InputError, match=r'line 1, budgt: .* "budget"'):
        load_yaml(saved(tmp_path, "budgt: 5\nplan: p.csv", "s.yaml"), Scenario)


def test_the_published_schema_is_current():
    published = json.loads((ROOT / "docs" / "config.schema.json").read_text())
    assert published == json_schema(), "run: python -m mmm.config.json_schema > docs/config.schema.json"


def test_the_schema_accepts_short_forms_and_rejects_unknown_keys():
    short = yaml.safe_load(
        HEAD
        + "  spend_file: b.csv\n"
        + TV
        + "  radio: {adstock: none}\ncontrols: [price]\nbaseline: none\nconsensus: false"
    )
    load_config(short)
    validator = jsonschema.Draft202012Validator(json_schema())
    assert validator.is_valid(short)
    assert not validator.is_valid(short | {"media": {"tv": {"spnd": "x"}}})
