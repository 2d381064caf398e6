# The demo market: simulated, so data/demo_truth.json has the right answers.
data:
  path: ../data/demo.csv
  date: date
  target: revenue
  window: [2022-03-14, 2025-06-23]
media:
  tv: {}
  search:
    adstock: {theta: [0, 0.3]}
  social: {exposure: social_impressions}
  video: {}
  display: {}
  radio: {}
organic:
  newsletter: {}
controls:
  price: {sign: negative}
  promo: {sign: positive}
  event: {}
baseline: {holidays: DE}
lift_tests: ../data/demo_lift.csv
