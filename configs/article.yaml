# What the article optimises, with its listing. It uses GBPUSD 1h in 2022, which Yahoo no longer
# serves, so this file runs on the bundled bars. With an export of your own:
#   tdsignal sweep configs/article.yaml --data GBPUSD_H1.csv --start 2022 --end 2022 --out sweep
sample: true
preset: article
sweep:
  epsilon: [0.1, 0.5]  # cannot change the listing's trades, so the rows are computed once
  markov: [weighted, off]
  policy: [on, off]
  threshold_open: [10, 50]  # nor can these, as its votes are 0 or 100
  threshold_close: [10, 50]
  take_profit: {from: 25, to: 150, step: 25}
  entry_offset: [-10, 0, 10, 20]
  seed: {from: 0, to: 7}
rank_by: net_profit
