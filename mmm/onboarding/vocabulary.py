"""The words by which analysts' headers give a column's role away."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


DATE = _words("date dates day week wk month period time dt ds datum fecha woche semana")
MARKET = _words("market geo region dma state country city area store brand product territory")
CHANNEL_COLUMN = _words("channel channels medium media platform source campaign")
POPULATION = _words("population pop households")

# The likeliest target comes first.
REVENUE = ("revenue", "sales", "turnover", "gmv", "rev", "umsatz", "ventas", "kpi", "target", "y")
COUNTS = (
    *("conversions", "conversion", "orders", "purchases", "transactions", "units", "signups", "leads"),
    *("installs", "bookings", "subscriptions", "customers", "acquisitions"),
)
OUTCOME = frozenset(REVENUE[:-3] + COUNTS) | _words("profit margin aov roas roi cpa cac refunds")
OUTSIDE = _words("competitor competitors competition comp category industry")

SPEND = _words("spend spends spending spent cost costs investment budget mdsp adspend kosten")
EXPOSURE = _words("impressions impression imps imp impr mdip grp grps trp trps views reach clicks click")
# Robyn's demo, which many copy, ends its headers with _S for spend and _I or _P for exposure.
SPEND_SUFFIXES = _words("s")
EXPOSURE_SUFFIXES = _words("i p")
CHANNEL = _words(
    "tv television ctv ott radio audio podcast print press newspaper magazine ooh outdoor billboard "
    "cinema search "
    "sem ppc sea social display video youtube google bing meta facebook fb instagram tiktok "
    "snapchat pinterest "
    "linkedin twitter reddit amazon affiliate affiliates influencer influencers programmatic pmax "
    "retargeting "
    "digital banner ads sponsorship leaflets flyers channel media"
)
ORGANIC = _words("organic newsletter newsletters email emails sms push crm")
RATE = _words("cpc cpm cpv ctr cvr frequency per rate")
TOTAL = _words("total all sum")
CALENDAR = _words(
    "year yr quarter qtr month week wk day weekday dow period prd nbr num number no of in id unnamed t"
)
PRICE = _words("price prices")
CONTROL = PRICE | _words(
    "promo promotion discount temperature temp weather rain holiday event index distribution stores "
    "control cpi "
    "gdp unemployment trend trends season seasonality covid"
)
