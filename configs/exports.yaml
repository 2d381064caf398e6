# A shop's sales by product and two ad platforms' reports, as they were exported.
data:
  path: ../data/exports/shopify.csv
  date: Day
  target: Net sales
  sum_rows: true
  sum_into: weeks
  spend_file:
    - path: ../data/exports/google_ads.csv
      campaigns: {search: "Search*", youtube: "YouTube*"}
    - {path: ../data/exports/meta_ads.csv, name: meta}
media: [search, youtube, meta]
