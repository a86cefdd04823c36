# Three pairs on two timeframes. Bars come from data/, the store or Yahoo, or from --data-dir.
#   tdsignal sweep configs/multi_symbol.yaml --out sweep
sweep:
  symbol: [GBPUSD, EURGBP, USDJPY]
  tf: [1h, 4h]
  method: [td0, lambda, dp]
  scale: [3, 5, 10]
  stop_loss: [none, 2atr]
  seed: {from: 0, to: 3}
rank_by: sharpe
holdout: 25%
