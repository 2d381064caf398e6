# The demo market, fitted as Robyn would by default. It needs Prophet: pip install ".[prophet]"
# docs/robyn.md maps each setting, and lists what still differs.
data:
  path: ../data/demo.csv
  date: date
  target: revenue
  window: [2022-03-14, 2025-06-23]
media:                            # Robyn's rules of thumb
  tv:
    adstock: {theta: [0.3, 0.8]}
    saturation: {alpha: [0.5, 3], gamma: [0.3, 1]}
  search:
    adstock: {theta: [0, 0.3]}
    saturation: {alpha: [0.5, 3], gamma: [0.3, 1]}
  social:
    exposure: social_impressions
    adstock: {theta: [0, 0.3]}
    saturation: {alpha: [0.5, 3], gamma: [0.3, 1]}
  video:
    adstock: {theta: [0, 0.3]}
    saturation: {alpha: [0.5, 3], gamma: [0.3, 1]}
  display:
    adstock: {theta: [0, 0.3]}
    saturation: {alpha: [0.5, 3], gamma: [0.3, 1]}
  radio:
    adstock: {theta: [0.1, 0.4]}
    saturation: {alpha: [0.5, 3], gamma: [0.3, 1]}
organic:
  newsletter:
    adstock: {theta: [0.1, 0.4]}
    saturation: {alpha: [0.5, 3], gamma: [0.3, 1]}
controls: [price, promo, event]
baseline: {method: prophet, holidays: DE}
lift_tests: ../data/demo_lift.csv
ridge: {lambda_scale: linear}
search:
  iterations: 2000
  trials: 5
  seed: 123
  optimizer: TwoPointsDE
  polish: false
  cluster_by: hyperparameters
select: pareto                    # add `consensus: false` to go without intervals, too
