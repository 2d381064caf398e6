# Four regions, partly pooled.
data:
  path: ../data/regions.csv
  date: date
  target: revenue
  market: region
  population: population
media: [tv, search, social]
controls: [price, promo]
