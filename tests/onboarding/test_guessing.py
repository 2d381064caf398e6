import numpy as np
import pandas as pd
import pytest

import mmm
from tests.inputs.roles.business import NO_DRIVERS, business, jitter

SPEND = ["tv_spend", "search_spend", "social_spend"]


def spend_of(proposal, frame=None):
    return mmm.check(proposal.config, frame).channels["spend"].sum()


def roles(frame, **options):
    config = mmm.init(frame, **options).config
    return (
        [paid.spend or name for name, paid in config.media.items()],
        list(config.organic),
        list(config.controls),
    )


@pytest.mark.parametrize("kind", NO_DRIVERS)
def test_a_column_that_is_no_driver_is_left_out_wherever_it_stands(kind):
    for seed, position in ((1, 1), (2, 6)):
        frame = business(seed)
        frame.insert(position, "k7", NO_DRIVERS[kind](frame))
        assert roles(frame) == (SPEND, [], ["price"])
        assert ": k7" in " ".join(mmm.init(frame).notes)


@pytest.mark.parametrize(
    "headers",
    [
        ["Woche", "Nettoumsatz", "TV-Kosten", "Ausgaben Suche", "Werbekosten Social", "Preis"],
        ["semaine", "Chiffre d'affaires", "Dépenses télé", "coût_recherche", "Budget réseaux", "prix"],
        ["data", "Receita", "investimento_tv", "custo_busca", "gasto_redes", "preço"],
        ["settimana", "Fatturato", "spesa_tv", "spesa_ricerca", "costi_social", "prezzo"],
        ["datum", "Omzet", "uitgaven_tv", "kosten_zoeken", "uitgaven_social", "prijs"],
        ["date", "Sales", "PayTV", "Google", "OpenTV", "Price"],
    ],
)
def test_other_languages_and_bare_names_are_read(headers):
    frame = business().set_axis(headers, axis=1)
    assert roles(frame) == (headers[2:5], [], headers[5:])
    assert mmm.init(frame).config.data.target == headers[1]


def test_totals_within_totals_and_totals_with_missing_parts_are_not_counted():
    frame = business().eval("digital_spend = search_spend + social_spend")
    frame["everything_spend"] = (frame.digital_spend + frame.tv_spend).round()
    frame["Total cost"] = frame.everything_spend * (1 + jitter(frame, 0.3) / 5)
    assert roles(frame)[0] == SPEND


def test_what_adds_up_to_the_total_spend_is_spend():
    frame = (
        business().rename(columns={"social_spend": "Zed"}).eval("total_spend = tv_spend + search_spend + Zed")
    )
    assert roles(frame)[0] == ["tv_spend", "search_spend", "Zed"]


def test_a_budget_beside_the_spend_and_a_cost_of_goods_are_not_channels():
    frame = business()
    frame = frame.assign(tv_budget=1e4 * jitter(frame, 0.2), cost_of_goods=4e4 * jitter(frame, 0.2, 1))
    assert roles(frame) == (SPEND, [], ["price"])


def test_counts_beside_money_get_no_roi():
    frame = business()
    names = ["radio", "podcast_streams", "Press articles", "Youtube Shorts"]
    frame = frame.assign(
        **{name: (900 * jitter(frame, 0.5, seed)).round() for seed, name in enumerate(names)}
    )
    assert roles(frame) == (SPEND, ["podcast_streams", "Press articles"], ["price"])
    assert roles(frame, spend="radio")[0] == [*SPEND, "radio"]


def test_money_for_something_else_does_not_push_out_the_channels():
    frame = business().round(dict.fromkeys(SPEND, 0)).rename(columns=lambda name: name.removesuffix("_spend"))
    proposal = mmm.init(frame.assign(InvComA=500 * jitter(frame, 0.4)))
    assert (list(proposal.config.media), list(proposal.left_out)) == (["tv", "search", "social"], ["InvComA"])


def test_rescaled_media_is_not_money():
    frame = business().rename(columns=lambda name: name.removesuffix("_spend"))
    frame[["tv", "search", "social"]] /= frame[["tv", "search", "social"]].max()
    proposal = mmm.init(frame)
    dataset = mmm.check(proposal.config, frame).dataset
    assert (dataset.channels, dataset.has_spend) == (("tv", "search", "social"), False)
    assert "--spend" in proposal.text


@pytest.mark.parametrize(
    ("rivals", "target"),
    [
        (["Online sales", "Total sales", "Store sales"], "Total sales"),
        (["Gross sales", "Net sales", "Orders"], "Net sales"),
        (["Conversions_Impressions", "Meta revenue", "competitor_sales", "Orders"], "Orders"),
        (["sales_lag1", "Revenue per user", "Refunded revenue", "Leads"], "Leads"),
    ],
)
def test_the_target_is_the_whole_outcome(rivals, target):
    frame = business()
    columns = {name: frame.revenue * jitter(frame, 0.1, seed) for seed, name in enumerate(rivals)}
    assert mmm.init(frame.drop(columns="revenue").assign(**columns)).config.data.target == target


def test_the_controls_that_matter_are_kept_when_there_is_no_room_for_all():
    frame, rng = business(rows=52), np.random.default_rng(5)
    noise = pd.DataFrame(rng.normal(100, 5, (52, 30)), columns=[f"index_{n}" for n in range(30)])
    frame = pd.concat([frame, noise], axis=1).eval("revenue = revenue + 3000 * (index_29 - index_17)")
    proposal = mmm.init(frame)
    assert {"index_17", "index_29"} <= set(proposal.config.controls)
    assert len(proposal.config.controls) + 3 <= 52 / 5
    assert len(proposal.config.controls) + len(proposal.left_out) == 31


def test_a_few_missing_weeks_are_left_out_of_the_fit():
    proposal = mmm.init(business().drop([20, 21]))
    assert (proposal.config.data.missing_periods, proposal.problems) == ("leave_out", ())


def test_tables_too_small_to_judge_get_a_proposal_and_the_reason():
    for rows in (1, 2, 3, 8, 20):
        try:
            problems = mmm.init(business(rows=rows).assign(k1=np.arange(rows) ** 2)).problems
        except mmm.InputError as error:
            problems = error.problems
        assert problems


@pytest.mark.parametrize(
    ("folder", "target", "spend", "paid"),
    [
        ("counts-as-spend", "revenue", 1_160_207, 3),
        ("impressions-as-target", "Orders", 1_160_207, 3),
        ("mediacost-impressions-as-organic", "Orders", 1_160_207, 3),
        ("paytv-as-control", "revenue", 1_160_207, 3),
        ("spanish-headers", "ingreso_total", 1_160_207, 3),
        ("subtotal-as-channel", "revenue", 1_160_207, 3),
        ("visits-and-rate-as-controls", "revenue", 1_160_207, 3),
        ("campaign-names-dropped", "revenue", 1_160_207 - 774_992, 1),
    ],
)
def test_the_known_faults(shared, folder, target, spend, paid):
    proposal = mmm.init(shared / "faults" / f"init-{folder}" / "data.csv")
    config = proposal.config
    assert (config.data.target, len(config.media), config.controls) == (target, paid, {})
    assert set(config.organic) <= {"Press_Release_#_of_Coverage"}
    assert spend_of(proposal) == pytest.approx(spend)
    assert paid == 3 or all("may be spend" in reason for reason in proposal.left_out.values())


def test_exposure_alone_is_never_called_spend():
    frame = business().rename(
        columns=lambda name: name.replace("spend", "impressions").replace("search", "video")
    )
    unpriced = mmm.init(frame)
    assert '--unit-cost "tv_impressions=PRICE"' in unpriced.notes[0] and not unpriced.problems
    assert mmm.check(unpriced.config, frame).channels["spend"].isna().all()
    proposal = mmm.init(frame, unit_cost={"tv_impressions": 0.02})
    assert list(proposal.config.media) == ["tv"]
    assert list(proposal.config.organic) == ["video_impressions", "social_impressions"]
    assert spend_of(proposal, frame) == pytest.approx(0.02 * frame.tv_impressions.sum())


@pytest.mark.parametrize("seed", range(12))
def test_every_column_of_an_odd_table_is_used_or_accounted_for(seed):
    rng, frame = np.random.default_rng(seed), business(seed, rows=60)
    if seed % 3 == 1:
        frame = pd.concat([frame.assign(geo="a"), business(seed + 1, rows=60).assign(geo="b")])
    size = len(frame)
    values = [
        np.full(size, np.nan), np.zeros(size), rng.normal(0, 1, size), rng.random(size) < 0.3, range(size),
        rng.choice(["a", "b", ""], size), rng.choice([0, 1e12, np.nan], size), rng.gamma(1, 900, size),
        rng.choice(["1", "2.5", "#N/A", "7"], size), np.where(np.arange(size) == 5, 40.0, 0), frame.revenue,
    ]  # fmt: skip
    headers = "radio_cost Radio tv_clicks market Year week newsletter Total x actual population % ads Spend"
    for header in rng.choice(headers.split(), 7, replace=False):
        frame[str(header)] = np.asarray(values[rng.integers(len(values))])
    proposal = mmm.init(frame.sample(frac=1, random_state=seed))
    data, media = proposal.config.data, proposal.config.media
    used = [
        data.date,
        data.target,
        data.market,
        data.population,
        *proposal.config.organic,
        *proposal.config.controls,
    ]
    used += [column for name, paid in media.items() for column in (paid.spend or name, paid.exposure)]
    assert sorted([*filter(None, used), *proposal.left_out]) == sorted(frame.columns)
