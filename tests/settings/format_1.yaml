format: 1
symbol:
tf: 1h
data:
data_dir:
sample: true
start:
end: '2017-12-29T21:00:00Z'
learn_from: '2017-01-01T22:00:00Z'
tz: UTC
price_side:
columns:
date_order:
decimal:
preset: default
seed: 3
scale: 5
flat_band: 0.2
markov: expected
markov_window:
policy: on
alpha: 0.0005
gamma: 0.5
epsilon: 0.1
caution: 0.4
learning_rate: 0.05
method: td0
n_steps: 3
trace_decay: 0.5
episode_bars: 24
head: network
label: critic
hidden: '9'
activation: sigmoid
alpha_schedule: adaptive
epsilon_schedule: constant
learning_rate_schedule: constant
signals:
threshold_open: 10
threshold_close: 10
on_hold: keep
direction: both
trade_hours:
delay_bars: 0
entry_offset: 0
expiration: 4
stop_loss: 2atr
take_profit:
trailing_stop:
max_bars:
notional_pct: 100
lots:
margin_pct:
risk_pct:
deposit: 10000
stop_out_pct: 50
instruments:
  EURUSD:
    spread: 1
    rollover_spread: 5
    slippage: 0
    commission: 0
    fee_pct: 0
    swap_long: -0.3
    swap_short: -0.3
    account_currency: USD
    leverage: 100
    pip: 0.0001
    contract_size: 100000
    lot_step: 0.01
