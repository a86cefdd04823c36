# The article's choices, for its listing and for the default learner: tuned on 2022, tried after.
# Yahoo no longer serves those bars, so give your own. docs/gbpusd.md has the results.
#   tdsignal sweep configs/gbpusd.yaml --data GBPUSD_1h.csv --preset article --out article
symbol: GBPUSD
tf: 1h
start: 2022-01-01
sweep:
  epsilon: [0.1, 0.3, 0.5]
  markov: [expected, weighted, off]
  policy: [on, off]
  threshold_open: [10, 50, 80]
  take_profit: [none, 25, 50, 100, 150]
  entry_offset: [-10, 0, 10, 20]
  seed: {from: 0, to: 7}
holdout: 2023-01-01
