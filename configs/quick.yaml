# A first sweep, on the bundled bars. Takes seconds.
#   tdsignal sweep configs/quick.yaml --out sweep
sample: true
sweep:
  policy: [on, off]
  scale: [3, 5, 10, 20]
  caution: [0, 0.5, 1]
  stop_loss: [none, 30, 60]
  seed: {from: 0, to: 7}
rank_by: sharpe
holdout: 25%
