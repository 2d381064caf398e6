import json

import numpy as np
import pandas as pd
import pytest

from mmm.errors import InputError
from mmm.inputs import read_table
from mmm.inputs.files import layout, sources
from tests.inputs.market import UNTIDY, changed, findings, read, refusal, saved, table

EXPECTED = json.loads((UNTIDY / "expected.json").read_text())
COLUMNS = {"media": ["tv", "search", "social"], "controls": ["price"]}
WHOLE = [
    path.name for path in UNTIDY.iterdir() if not path.name.startswith(("refuse-", "long-", "expected", "."))
]


def assert_holds(dataset, frame, channels=("tv", "search")):
    assert dataset.calendar.dates.tolist() == pd.to_datetime(frame["date"]).dt.date.tolist()
    np.testing.assert_allclose(dataset.target[0], frame["revenue"], rtol=1e-12)
    np.testing.assert_allclose(dataset.spend[0], frame[list(channels)].T, rtol=1e-12)


@pytest.mark.parametrize("name", [*sorted(WHOLE), "long-target.csv"])
def test_untidy_files_give_the_clean_result(name):
    long_form = {"spend_file": UNTIDY / "long-spend.csv"} if name.startswith("long") else {}
    dataset, clean = read(UNTIDY / name, long_form, **COLUMNS), pd.read_csv(UNTIDY / "clean.csv")
    assert_holds(dataset, clean, COLUMNS["media"])
    np.testing.assert_allclose(dataset.controls["price"][0], clean["price"])
    assert [dataset.target.sum(), *dataset.window_spend[0]] == pytest.approx(
        list(EXPECTED["totals"].values())
    )


@pytest.mark.parametrize(("name", "words"), EXPECTED["refusal_must_name"].items())
def test_broken_files_are_refused_by_place(name, words):
    (problem,) = refusal(UNTIDY / name, **COLUMNS)
    assert all(word in problem for word in [name, *words])


def test_blank_spend_is_counted():
    zeros = (pd.read_csv(UNTIDY / "clean.csv")["tv"] == 0).sum()
    assert f"tv ({zeros})" in findings(UNTIDY / "blanks-and-loose-headers.csv")["Blank spend"]


@pytest.mark.parametrize(
    "alter",
    [
        lambda text: text.replace("\n", "\r"),
        lambda text: "sep=;\n" + text.replace(",", ";"),
        lambda text: text.replace(",", "|"),
        lambda text: "Sales, TV; and more\nExported: 2024-05-01\n\n" + text + "\nSource: finance\n",
        lambda text: ",Result,Media,Media,\n" + text.replace("\n", "\n,EUR,EUR,EUR,EUR\n", 1),
        lambda text: text.replace("\n2023-01-02", "\nTotal 2022,1,2,3,\n2023-01-02"),
        lambda text: text.replace("\n", ",\n"),
    ],
)
def test_what_surrounds_the_table_is_ignored(tmp_path, alter):
    assert_holds(read(saved(tmp_path, alter(table().to_csv(index=False, lineterminator="\n")))), table())


@pytest.mark.parametrize(
    ("name", "encoding", "stated"),
    [
        ("Télé", "cp1252", None),
        ("Télé", "utf-16", None),
        ("Пляж", "cp1251", "cp1251"),
        ("広告", "cp932", "cp932"),
    ],
)
def test_encodings(tmp_path, name, encoding, stated):
    path = saved(tmp_path, table().rename(columns={"tv": name}), encoding=encoding)
    assert read(path, {"encoding": stated}, media=[name]).spend.sum() == pytest.approx(table()["tv"].sum())


def test_utf8_that_is_full_of_symbols_stays_utf8(tmp_path):
    assert read_table(saved(tmp_path, "name,£\n1,2")).headers == ("name", "£")


def test_an_unquoted_thousands_comma_is_not_read_as_two_cells(tmp_path):
    text = changed(table(), 5, tv="1@234").to_csv(index=False).replace("@", ",")
    assert "line 7: the cells don't line up" in refusal(saved(tmp_path, text))[0]


def test_an_unclosed_quote_does_not_swallow_the_rest(tmp_path):
    text = changed(table(), 80, price="@").to_csv(index=False).replace("@", '"')
    assert "line 82" in refusal(saved(tmp_path, text))[0]


def test_doubtful_numbers_are_settled_by_other_columns_or_the_config(tmp_path):
    whole = table().drop(columns="price").round({"revenue": 0, "tv": 0, "search": 0})

    def german(frame):
        return saved(
            tmp_path, frame.to_csv(index=False, sep=";", float_format=lambda x: f"{x:_.0f}").replace("_", ".")
        )

    assert "data.decimal" in refusal(german(whole))[0]
    assert_holds(read(german(whole), {"decimal": "comma"}), whole)
    assert_holds(read(german(whole.assign(price="9,5"))), whole)


@pytest.mark.parametrize(
    ("row", "value"),
    [('"207,600",20', 207600), ("1.023,45000", 1.023), ("207.600,20.800", np.nan), ('"1,023","0,5"', 1.023)],
)
def test_doubtful_numbers_in_a_comma_separated_file(tmp_path, row, value):
    small = read_table(saved(tmp_path, f"first,second\n{row}"))
    np.testing.assert_equal(small.numbers("first"), [value])
    assert bool(small.problems) == np.isnan(value)


def test_doubtful_dates_are_settled_by_the_config():
    frame = pd.DataFrame({"start": ["01/02/2024", "03/04/2024"]})
    doubting = read_table(frame)
    assert np.isnat(doubting.dates("start")).all()
    assert "data.date_order" in doubting.problems[0]
    written = table().assign(date=table()["date"].dt.strftime("%d%m%Y"))
    assert_holds(read(written, {"date_format": "%d%m%Y"}), table())


@pytest.mark.parametrize(
    ("cells", "named"), [(["$5", "€6"], "$ and €"), (["5%", "6"], "plain numbers and %")]
)
def test_mixed_units_are_refused(cells, named):
    mixed = read_table(pd.DataFrame({"spend": cells}))
    mixed.numbers("spend")
    assert named in mixed.problems[0]


def test_a_used_column_must_be_unique(tmp_path):
    path = saved(tmp_path, table().rename(columns={"price": "tv"}))
    assert '2 columns named "tv"' in refusal(path)[0]
    assert read(path, media=["search"]).paid == ("search",)


def test_the_sheet_with_the_columns_is_found_and_two_are_not_guessed_between(tmp_path):
    path = tmp_path / "book.xlsx"

    def write(**sheets):
        with pd.ExcelWriter(path) as book:
            for title, frame in sheets.items():
                frame.to_excel(book, sheet_name=title, index=False, startrow=2, startcol=1)

    write(Notes=pd.DataFrame({"About": ["our data"]}), Data=table())
    assert_holds(read(path), table())
    write(North=table(), South=table(seed=1))
    assert "North and South" in refusal(path)[0]
    assert_holds(read(path, {"sheet": "south"}), table(seed=1))
    assert 'Did you mean "South"' in refusal(path, {"sheet": "Sooth"})[0]


def test_a_workbooks_error_cell_is_not_a_blank(tmp_path):
    changed(table(), 3, tv="#DIV/0!").to_excel(tmp_path / "book.xlsx", index=False, engine="openpyxl")
    assert '2022-01-24 (row 5): "#DIV/0!" is a spreadsheet error' in refusal(tmp_path / "book.xlsx")[0]


def test_parquet(tmp_path):
    table().set_index("date").to_parquet(tmp_path / "sales.parquet")
    assert_holds(read(tmp_path / "sales.parquet"), table())


@pytest.mark.parametrize(
    "alter",
    [
        lambda frame: frame.set_index("date"),
        lambda frame: frame.set_index("date").rename_axis(None),
        lambda frame: frame.convert_dtypes(),
        lambda frame: frame.astype(str),
        lambda frame: frame.assign(date=frame["date"].dt.tz_localize("Asia/Tokyo")),
        lambda frame: frame.assign(date=frame["date"].dt.to_period("W")),
        lambda frame: frame.assign(date=frame["date"].dt.strftime("%Y%m%d").astype(int)),
        lambda frame: frame.sample(frac=1, random_state=0).assign(unused=[None, "text", [1]] * 34 + [1, 2]),
    ],
)
def test_frames_are_read_and_left_as_they_were(alter):
    frame = alter(table())
    before = frame.copy()
    dataset = read(frame, controls=["price"])
    assert_holds(dataset, table())
    dataset.controls["price"][:] = dataset.target[:] = 0
    pd.testing.assert_frame_equal(frame, before)


@pytest.mark.parametrize("name", ["sales.csv", "sales.xlsx", "sales.parquet"])
@pytest.mark.parametrize("content", [b"", bytes(range(256)), b"date,revenue,tv,search\n"])
def test_unusable_files_are_refused_by_name(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    assert name in refusal(tmp_path / name)[0]


def test_a_missing_file_gets_a_suggestion(tmp_path):
    saved(tmp_path, table())
    assert 'Did you mean "sales.csv"' in refusal(tmp_path / "sale.csv")[0]


@pytest.mark.parametrize(("module", "limit"), [(sources, "MOST_BYTES"), (layout, "MOST_ROWS")])
def test_limits(tmp_path, monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 50)
    with pytest.raises(InputError, match="limit"):
        read(saved(tmp_path, table()))
