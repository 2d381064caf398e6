# Budget questions for the demo: mmm allocate results --scenarios configs/scenarios.yaml
scenarios:
  same budget:
    dates: next 26
  cautious:
    dates: next 26
    cautious: true
  ten percent less:
    dates: next 26
    budget: -10%
  commitments:
    dates: next 26
    channels:
      radio: locked
      tv: [0.8x, 1.5x]
      social: {min: 300k}
    groups:
      performance: {channels: [search, display], max_share: 0.4}
  most profit:
    dates: next 26
    margin: 0.7
    bounds: [0.2, 3]
