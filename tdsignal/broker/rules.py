"""From settings to the kernels' rules, a column at a time."""

import numpy as np
from numpy.typing import NDArray

from tdsignal.broker.records import (
    BY_LOTS,
    BY_NOTIONAL,
    BY_RISK,
    FIXED,
    LONG,
    NEVER,
    OF_ATR,
    OF_PRICE,
    RULE,
    SHORT,
)
from tdsignal.broker.tape import Tape
from tdsignal.errors import SettingsError
from tdsignal.market.bars import Prices
from tdsignal.settings import Distance, Hours, Settings
from tdsignal.settings.batch import Batch
from tdsignal.settings.values import MINUTES_A_DAY

SIDE_COST_SETTINGS = (
    "spread",
    "min_spread",
    "rollover_spread",
    "slippage",
    "commission",
    "fee_pct",
    "pip",
    "contract_size",
    "account_currency",
)
LEAST_VOTE = np.finfo(np.float32).tiny  # a vote of 0 is a hold, whatever the threshold
NIGHTS_A_YEAR = 365

Rules = NDArray[np.void]


def make_rules(
    tape: Tape, batch: Batch, *, cost_factor: float | Prices = 1.0, fixed_size: bool = False
) -> Rules:
    """One rule for each row of `batch`.

    `cost_factor`, one number or one a row, scales every cost; swap that is earned stays as it is.
    With `fixed_size` each trade has the deposit behind it, whatever happened before.
    """
    rules = np.zeros(batch.size, RULE)
    _set_orders(rules, batch)
    _set_account(rules, batch)
    _set_costs(rules, batch, np.reshape(cost_factor, (-1, 1)))
    rules["fixed_size"] = fixed_size
    if tape.bars.spread is None and batch.column("spread", _is_file).any():
        source = tape.bars.origin or "these bars"
        raise SettingsError(f"spread is file, but there is no spread in {source}. Give it in pips.")
    if not tape.bars.intraday and batch.column("trade_hours", bool).any():
        raise SettingsError(f"trade_hours needs intraday bars, not {tape.bars.tf}. Leave it unset.")
    return rules


def side_cost(tape: Tape, settings: Settings) -> Prices:
    """What a fill at the next open would cost, in price units, as known at each close."""
    rule, bars = make_rules(tape, Batch(settings))[0], tape.bars

    def distance(terms: Prices) -> Prices:
        return terms[FIXED] + terms[OF_PRICE] * bars.close + terms[OF_ATR] * tape.atr

    cost = np.maximum(distance(rule["spread"] / 2), rule["min_spread"] / 2)
    if rule["file_spread"] and bars.spread is not None:
        cost += bars.spread / 2
    cost[tape.rollover_next] *= rule["rollover_spread"]
    rate = 1 / bars.close if tape.inverted else 1.0 if tape.rate is None else tape.rate
    cost += distance(rule["slippage"]) + rule["fee"] * bars.close
    cost += rule["commission"] / rule["contract_size"] / rate
    return cost


def _set_orders(rules: Rules, batch: Batch) -> None:
    # Thresholds are rounded as the votes are, so that a vote of 33.3 meets one of 33.3.
    opens = np.maximum(batch.column("threshold_open", dtype=np.float32), LEAST_VOTE)
    for side, barred_by in ((LONG, "short"), (SHORT, "long")):
        barred = batch.column("direction", barred_by.__eq__)
        rules["open_vote"][:, side] = np.where(barred, np.inf, opens)
    rules["close_vote"] = -np.maximum(batch.column("threshold_close", dtype=np.float32), LEAST_VOTE)
    rules["hold_closes"] = batch.column("on_hold", "close".__eq__)
    rules["quiet_vote"] = np.where(rules["hold_closes"], 0, rules["close_vote"])
    minutes = batch.column("trade_hours", _minutes)
    rules["hours"], rules["overnight"] = minutes[:, :2], minutes[:, 2]
    rules["delay"] = batch.column("delay_bars", int)
    rules["offset"] = _distances(batch, "entry_offset")
    rules["pends"] = rules["offset"].any(axis=1)
    rules["expiration"] = batch.column("expiration", int)
    for name in ("stop_loss", "take_profit", "trailing_stop"):
        rules[name] = _distances(batch, name)
    rules["max_bars"] = batch.column("max_bars", lambda bars: bars or NEVER)


def _set_account(rules: Rules, batch: Batch) -> None:
    for name in ("deposit", "contract_size", "lot_step"):
        rules[name] = batch.column(name)
    leverage = batch.column("leverage")
    rules["margin"] = 1 / leverage
    rules["stop_out"] = batch.column("stop_out_pct") / 100
    rules["size"] = 1.0  # all of the equity, where a row has every sizing rule unset
    for name, sizing, unit in (
        ("notional_pct", BY_NOTIONAL, 100),
        ("margin_pct", BY_NOTIONAL, 100 / leverage),  # with nothing open, all equity is free margin
        ("lots", BY_LOTS, 1),
        ("risk_pct", BY_RISK, 100),
    ):
        size = batch.column(name, lambda value: value or 0.0) / unit
        np.copyto(rules["size"], size, where=size > 0)
        np.copyto(rules["sizing"], sizing, where=size > 0)


def _set_costs(rules: Rules, batch: Batch, factor: Prices) -> None:
    rules["spread"] = _distances(batch, "spread") * factor
    least = batch.column("min_spread") * batch.column("pip") * factor[:, 0]
    rules["min_spread"] = least * (rules["spread"][:, OF_PRICE] > 0)
    rules["slippage"] = _distances(batch, "slippage") * factor
    rules["slips"] = rules["slippage"].any(axis=1)
    rules["file_spread"] = batch.column("spread", _is_file) * factor[:, 0]
    rules["rollover_spread"] = batch.column("rollover_spread")
    rules["commission"] = batch.column("commission") * factor[:, 0]
    rules["fee"] = batch.column("fee_pct") / 100 * factor[:, 0]
    for side, name in ((LONG, "swap_long"), (SHORT, "swap_short")):
        nightly = _distances(batch, name)[:, :OF_ATR] / (1, NIGHTS_A_YEAR)
        rules["swap"][:, side] = np.where(nightly < 0, nightly * factor, nightly)


def _distances(batch: Batch, name: str) -> Prices:
    terms = batch.column(name, _terms)
    terms[:, FIXED] *= batch.column("pip")
    return terms


def _terms(distance: Distance | str | None) -> tuple[float, float, float]:
    if not isinstance(distance, Distance):
        return np.inf if distance is None else 0.0, 0.0, 0.0
    size, unit = distance.value, distance.unit
    return size * (unit == "pips"), size / 100 * (unit == "%"), size * (unit == "atr")


def _is_file(spread: Distance | str) -> bool:
    return spread == "file"


def _minutes(hours: Hours | None) -> tuple[int, int, int]:
    first, last = (hours.first, hours.last) if hours else (0, MINUTES_A_DAY)
    return (first, last, 0) if first < last else (first, MINUTES_A_DAY, last)
