"""The words by which headers give a column's role away, in lower case and without accents.

English comes first in each list, then German, French, Spanish, Portuguese, Italian, Dutch, the Nordic
languages, Polish, Czech and Russian. A plural in -s needs no entry.
"""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


YEAR = _words("year yr jahr annee ano anno jaar rok год")
MONTH = _words("month monat mois mes mese maand месяц")
DAY = _words("day tag jour dia giorno dag dzien день")
DATE = (
    MONTH
    | DAY
    | _words("""
    date daily week weekly wk yearweek yearmonth quarter qtr period time timestamp dt ds datum woche kw cw
    quartal semaine fecha semana trimestre data settimana dato vecka uge tydzien дата неделя
""")
)
CALENDAR = (
    DATE
    | YEAR
    | _words("""
    weekday dow doy woy prd nbr num number no of in id t row index idx iso name start end ending starting
    fiscal calendar
""")
)
STARTS = _words("start starting from begin beginn berichtsstart debut inicio")
ENDS = _words("end ending to until ende berichtsende fin")
AFTERWARDS = ENDS | _words("due paid fulfilled cancelled updated shipped")
PLACES = _words("""
    market geo region dma state country city area territory division province location markt land bundesland
    marche pays mercado pais ciudad regiao estado regione regio kraj регион город
""")
MARKET = PLACES | _words("store brand product")
CHANNEL_COLUMN = _words("""
    channel medium media platform source network publisher supplier kanal lieferant canal fournisseur medio
    proveedor fornecedor canale fornitore kanaal leverancier канал
""")
INVOICE = _words("invoice rechnung rechnungen facture factura fatura fattura fatture factuur facturen")
CAMPAIGN_COLUMN = _words("campaign kampagne kampagnen campagne campana campanha campagna kampania кампания")
POPULATION = _words("population pop household einwohner poblacion populacao popolazione")

# The likeliest target comes first.
REVENUE = (
    *("revenue", "turnover", "gmv", "rev", "umsatz", "erlos", "erlose", "ca", "ingreso", "facturacion"),
    *("receita", "faturamento", "fatturato", "ricavi", "omzet", "omsattning", "omsaetning", "omsetning"),
    *("przychod", "przychody", "trzby", "выручка"),
)
SALES = (
    *("sales", "ventes", "ventas", "vendas", "vendite", "verkoop", "verkopen", "forsaljning", "salg"),
    *("sprzedaz", "продажи"),
)
COUNTS = (
    *("conversion", "order", "purchase", "transaction", "units", "sold", "signup", "registration", "regs"),
    *("lead", "install", "booking", "subscription", "subscriber", "customer", "acquisition", "application"),
    *("mql", "trial", "enrollment", "enrolment", "donation", "policies", "admission", "ticket", "trx", "nrx"),
    *("accounts", "download", "quantity", "qty", "absatz", "bestellungen", "verkaufe", "commande", "pedido"),
    *("conversiones", "unidades", "conversoes", "ordini", "conversioni", "bestellingen", "zamowienia"),
    *("objednavky", "заказы", "quote", "enquiries", "inquiries", "appointment", "demo", "member", "anfragen"),
    *("devis", "cotizaciones"),
)
ANY_TARGET = ("kpi", "target", "y", "response", "outcome", "dependent", "demand")
DEDUCTIONS = _words("""
    refund refunded returns returned tax taxes vat cancelled id retouren ruckgaben steuern mwst retours tva
    devoluciones impuesto iva devolucoes imposto resi btw
""")
OUTCOME = (
    frozenset(REVENUE + SALES + COUNTS)
    | (DEDUCTIONS - {"id"})
    | _words("""
    profit margin conv gewinn marge beneficio ganancia lucro winst zysk прибыль
""")
)
CURRENCIES = _words("usd eur gbp chf brl mxn inr rub pln sek dkk nok aud cad jpy")
MONEY = CURRENCIES | {"dollar", "euro"}
_BEFORE_TAX = _words("imponible imponibile")
NET = _BEFORE_TAX | _words("net netto nette ht neto neta liquida")
GROSS = _words("gross brutto brut brute ttc bruto bruta")
AMOUNT = _BEFORE_TAX | _words("amount betrag wert montant valeur importe valor importo valore bedrag")
VALUE = MONEY | AMOUNT | _words("value income earnings takings receipts billings proceeds")
UNITS = _words("volume vol count number num")

SPEND = _words("""
    spend spending spent cost investment invest inv budget mdsp adspend expense expenditure kosten ausgaben
    ausgegebener gastado usado speso besteed investition cout depense investissement inversion inversiones
    gasto costo coste presupuesto investimento custo verba spesa spese costi investimenti uitgaven
    investering kostnad kostnader udgifter wydatki koszt koszty naklady расход расходы затраты бюджет
""")
PLANNED = _words("budget budgeted plan planned presupuesto бюджет")
SHIPPING = _words("shipping versand versandgebuhren livraison expedition envio frete spedizione verzending")
NOT_MEDIA = _words("""
    cogs goods freight logistics unit production manufacturing labor labour living consumer fuel
    operating operational overhead material fixed delivery packaging warehouse fulfilment fulfillment payment
    staff personnel salary wage payroll rent discount personal miete
""")
# The best measure of a paid channel comes first.
IMPRESSIONS = _words("""
    impression imp impr mdip grp trp tarp tvr impressionen einblendungen impresiones impressoes impressioni
    vertoningen visningar wyswietlenia показы
""")
CLICKS = _words("click view reach klick clic clique klikken klikniecia reichweite alcance клики")
EXPOSURE = IMPRESSIONS | CLICKS
VOLUME = _words("""
    count number num volume audience coverage article mention posts send sent opens opened spots airing
    insertion likes shares follower engagement circulation listener viewer delivered calls streams cnt
    fan subs interaction comment anzahl nombre cantidad numero
""")
# Robyn's demo, which many copy, ends its headers with _S for spend and _I or _P for exposure.
SPEND_SUFFIXES = _words("s")
EXPOSURE_SUFFIXES = _words("i p")
QUERIES = _words("query queries search searches gqv busquedas")
VISITS = _words("""
    visit visitor session traffic footfall besuche besucher sitzungen visite visiteur trafic visita sesiones
    trafico sessoes trafego acessos sessioni bezoeken bezoekers besok wizyty sesje визиты трафик
""")
FUNNEL = (
    (QUERIES - {"search"})
    | VISITS
    | _words("user pageview cart checkout basket bounce awareness consideration")
)
REACH, FREQUENCY = _words("reach reichweite alcance"), _words("frequency freq frequenz frecuencia")
OF_THE_BRAND = _words("search interest knowledge recognition recall")
RATE = _words("""
    cpc cpm cpv cpp cpa cpl cac ctr cvr vtr roas roi mer aov arpu ltv frequency freq sov rank klickquote
    conversionquote konversionsquote
""")
FITTED = _words("predicted prediction fitted residual contribution contrib")
RATIO = _words("per rate ratio pct percent percentage avg average mean taux tasa taxa tasso")
COMPUTED = FITTED | _words("""
    lag lagged adstock adstocked saturated log ln sqrt rolling cumulative cum forecast incremental baseline
    true noise effect scaled normalized normalised transformed previous prev yoy ytd mtd
""")

CHANNEL = _words("""
    tv television ctv ott vod bvod olv radio audio podcast print press newspaper magazine ooh dooh outdoor
    billboard cinema search sem ppc sea social display video youtube yt google adwords gdn dv360 bing
    microsoft meta facebook fb instagram ig insta tiktok snapchat snap pinterest linkedin twitter reddit
    amazon spotify criteo taboola outbrain yandex vk affiliate influencer programmatic pmax shopping
    retargeting remarketing prospecting native digital banner sponsorship partnership leaflet flyer catalog
    catalogue twitch hulu roku naver kakao baidu wechat douyin webinar detailing
    mail dm fernsehen funk horfunk plakat kino zeitung zeitschriften suche aussenwerbung presse affichage
    tele prensa exterior cine buscadores redes revista jornal stampa affissioni televisione televisie krant
    prasa telewizja тв радио пресса
""")
# Each line is a medium, with the wider names that can hold it. Channels that share no line are separate.
MEDIA = tuple(
    map(
        _words,
        (
            "tv television ctv ott vod bvod fernsehen tele video offline",
            "radio audio podcast spotify funk horfunk offline",
            "print press newspaper magazine zeitung zeitschriften presse prensa stampa offline",
            "ooh dooh outdoor billboard plakat affichage exterior offline",
            "cinema kino cine video offline",
            "mail dm leaflet flyer catalog catalogue print offline",
            "search sem ppc sea shopping pmax adwords bing microsoft google digital online",
            "display banner native programmatic gdn dv360 criteo google digital online",
            "youtube yt olv ctv ott vod bvod video social google digital online",
            "meta facebook fb instagram ig social digital online",
            "tiktok influencer video social digital online",
            "affiliate influencer partnership digital online",
        ),
    )
)
ADVERTISING = _words("""
    ad advertising advert advertisement trade marketing media paid channel campaign werbung werbe publicite
    pub publicidad medios midia pubblicita reclame reklam reklama реклама
""")
# What an advertiser's own channels are split by.
TACTICS = _words("""
    brand branded branding nonbrand non generic performance max demand gen discovery local national regional
    linear connected cable broadcast streaming terrestrial satellite addressable online offline direct pay
    open mobile app desktop web upper lower mid top bottom funnel retention reengagement dynamic stories reels
    shorts feed content creator other misc agency fee creative spot network retail instore sponsored actual
    daily weekly monthly new old test core always primary secondary main general product internet
""")
ORGANIC = _words("organic owned earned unpaid seo organisch organique organico")
MESSAGES = _words("newsletter email sms push crm whatsapp")
TOTAL = _words(
    "total subtotal all sum overall combined gesamt summe totale totaal totalt suma razem итого всего"
)

OUTSIDE = _words("""
    competitor competition competitive comp rival category industry wettbewerb wettbewerber konkurrenz
    concurrent concurrence competencia competidor concorrente concorrencia concorrenza konkurencja
    конкурентов
""")
OF_THE_MARKET = _words("rate size demand growth volume sales value")
PRICE = _words("price pricing preis prix precio preco prezzo prijs pris cena цена")
PROMOTION = _words("""
    promo promotion promotional discount markdown mrkdn coupon offer deal rabatt aktion remise descuento
    promocion desconto promocao sconto promozione korting promocja скидка
""")
CIRCUMSTANCE = _words("""
    temperature temp weather rain rainfall precipitation snow sunshine holiday hldy event index distribution
    acv stores stock stockout control cpi gdp inflation unemployment interest consumer confidence sentiment
    economic macro trend season seasonal seasonality covid lockdown launch flag dummy temperatur wetter
    feiertag ferien meteo ferie temperatura lluvia festivo feriado evento indice weer pogoda
""")
CONTROL = PRICE | PROMOTION | CIRCUMSTANCE
# These say how a thing is measured, and not what it is.
SCALES = _words("index indice trend")
