# A count as the target, in daily data: reports speak of CPA.
data:
  path: ../data/daily_orders.csv
  date: date
  target: orders
  target_type: conversions
media: [tv, search, social]
controls: [price, promo]
