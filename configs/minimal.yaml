# The least that a run needs. Trend and season are fitted by default.
data: {path: ../data/demo.csv, date: date, target: revenue}
media: [tv, search, social, video, display, radio]
