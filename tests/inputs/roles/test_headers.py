import pytest

from mmm.inputs.roles.headers import Header, Kind

KINDS = {
    Kind.SPEND: [
        "tv_S", "Amount spent (EUR)", "Creator_Conversions_MediaCost", "fb_link_clicks_spend", "tvspend",
        "Werbekosten", "Ausgaben Radio", "Dépenses télé", "inversión_tv", "Investimento em mídia",
        "spesa_stampa", "Uitgaven", "Wydatki TV", "TV (€)", "Затраты", "promo_spend",
    ],
    Kind.CHANNEL: ["PayTV", "OpenTV", "YouTube", "TikTok", "Spot TV", "E-Mail", "Fernsehen", "x1_Search-Ads"],
    Kind.EXPOSURE: ["Creator_Conversions_Impressions", "SearchBrandclicks", "facebook_I", "Klicks"],
    Kind.VOLUME: ["Audience_TV", "Press_Release_#_of_Coverage", "emails_sent", "organic_social"],
    Kind.OUTCOME: ["ingreso_total", "Nettoumsatz", "Chiffre d'affaires", "Receita", "Omzet", "Sprzedaż"],
    Kind.ATTRIBUTED: ["Facebook Conversions", "google_revenue"],
    Kind.FUNNEL: ["Visits", "brand_search_queries", "Page views", "Sitzungen", "organic_sessions"],
    Kind.RATE: ["Conv Rate", "tv_cpm", "Cost per click", "revenue_per_conversion", "Avg order value"],
    Kind.CONTROL: [
        "competitor_spend", "Average Price", "Precio", "interest_rate", "sales_promo", "market_size",
    ],
    Kind.OTHER_COST: ["Cost of goods sold", "shipping_cost", "unit_cost"],
    Kind.COMPUTED: ["tv_spend_adstock", "sales_lag1", "true_contribution_TV"],
    Kind.CALENDAR: ["wk_in_yr_nbr", "Unnamed: 0", "Jahr"],
    Kind.UNKNOWN: ["alex", "c1", "Christmas", "st_ct"],
}  # fmt: skip


@pytest.mark.parametrize("kind", KINDS)
def test_a_header_gives_its_kind(kind):
    assert {text: Header(text).kind for text in KINDS[kind]} == dict.fromkeys(KINDS[kind], kind)


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ("Video_MediaCost", "video impressions", True),
        ("Advertising Expenses(Newspaper ads)", "GRP (NewPaper ads)", True),
        ("google_search_cost", "Clicks: search, Google", True),
        ("Channel1_spend", "Channel11_impressions", False),
        ("brand_search_spend", "nonbrand_search_clicks", False),
    ],
)
def test_measures_of_one_channel_are_matched(first, second, same):
    assert Header(first).is_same_channel(Header(second)) is same


def test_a_channel_is_named_without_its_unit():
    names = {"Paid Search Spend (EUR)": "paid_search", "Channel0_spend": "channel0", "TV_MediaCost": "tv"}
    assert {text: Header(text).short for text in names} == names


def test_an_abbreviation_run_into_a_word_is_found():
    assert [Header(text).words for text in ("TVspend", "OOHcost", "TVadverts", "TVSpend")] == [
        ("tv", "spend"),
        ("ooh", "cost"),
        ("tv", "adverts"),
        ("tv", "spend"),
    ]
