"""The broker: votes in; fills, costs and statistics out. Importing it does not load numba."""

from tdsignal.broker.figures import STATISTICS, Statistic, needs_detail, statistics
from tdsignal.broker.ledger import (
    Ledger,
    Leg,
    buy_and_hold,
    monthly_returns,
    profit_by_hour,
    record,
)
from tdsignal.broker.records import EXIT_REASONS
from tdsignal.broker.rules import SIDE_COST_SETTINGS, make_rules, side_cost
from tdsignal.broker.tally import Tally, trade
from tdsignal.broker.tape import TAPE_SETTINGS, Tape, lay_tape

__all__ = [
    "EXIT_REASONS",
    "SIDE_COST_SETTINGS",
    "STATISTICS",
    "TAPE_SETTINGS",
    "Ledger",
    "Leg",
    "Statistic",
    "Tally",
    "Tape",
    "buy_and_hold",
    "lay_tape",
    "make_rules",
    "monthly_returns",
    "needs_detail",
    "profit_by_hour",
    "record",
    "side_cost",
    "statistics",
    "trade",
]
