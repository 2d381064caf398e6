"""Write the table of configs/geo: `python -m data.make_geo_sample`."""

from dataclasses import replace
from pathlib import Path

from mmm.simulation import simulate

TESTED = ("region_03", "region_05", "region_08", "region_11")
WEEKS = slice(70, 76)


def main() -> None:
    market = simulate("plain", 3, periods=78, channels=3, markets=16, start="2023-10-30")
    search, regions, lost = market.channels.index("search"), [], 0.0
    for region in (each for each in market.regions if each.first_period == 0):
        spend = region.spend.copy()
        spend[WEEKS, search] *= region.name not in TESTED
        lost += (region.response(region.spend) - region.response(spend)).sum()
        regions.append(replace(region, spend=spend))
    table = replace(market, regions=tuple(regions)).data
    table.drop(columns="population").to_csv(Path(__file__).with_name("geo_test.csv"), index=False)
    print(f"Switching off search truly cost {lost:,.0f}.")


if __name__ == "__main__":
    main()
