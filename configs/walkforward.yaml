# Each month, trade the setting that did best over the three months before.
#   tdsignal walkforward configs/walkforward.yaml --out wf
# For your own bars add --data FILE --symbol GBPUSD, and lengthen the windows: --train 12mo --test 3mo
sample: true

sweep:
  scale: [3, 5, 10]
  alpha: [0.0005, 0.01]
  gamma: [0.5, 0.9]
  caution: [0, 0.4]
  stop_loss: [none, 30]
  seed: {from: 0, to: 3}

rank_by: sharpe
walkforward: {train: 3mo, test: 1mo}  # add `anchored: true` to train on all the bars so far
