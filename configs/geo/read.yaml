# Search was off in four regions for six weeks: mmm read-test configs/geo/read.yaml
data: {path: ../../data/geo_test.csv, date: date, target: revenue, market: region}
test:
  markets: [region_03, region_05, region_08, region_11]
  start: 2025-03-03
  end: 2025-04-13
  cooldown: 14
  channel: search
  adjust_for: [tv, social, price, promo]   # these differ between regions
