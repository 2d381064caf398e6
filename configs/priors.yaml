# Stating what you know: a delayed peak, a fixed carryover, a plausible ROI and a lift test.
data: {path: ../data/demo.csv, date: date, target: revenue}
media:
  tv:
    adstock: {kind: weibull_pdf, shape: [1, 3], scale: [1, 6]}
  search:
    adstock: {theta: 0.1}
    roi_prior: [1.5, 5]
  social: {exposure: social_impressions}
  video: {}
  display: {}
  radio: {}
controls:
  price: {sign: negative}
  promo: {sign: positive}
lift_tests:
  - {channel: display, start: 2022-09-26, end: 2022-11-06, lift: 207600, standard_error: 20800}
consensus:
  media_share: [0.1, 0.35]
