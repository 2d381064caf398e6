# The next test, of social: mmm design-test configs/geo/design.yaml
data:
  path: ../../data/geo_test.csv
  date: date
  target: revenue
  market: region
  exclude: [[2025-03-03, 2025-04-27]]   # the last test
test: {channel: social, cooldown: 14, adjust_for: [tv, search, price, promo]}
design:
  spare: [region_01]
  blackout: [[2025-05-19, 2025-06-01]]
  roi: 2.5
