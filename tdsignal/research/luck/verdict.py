"""The fixed rule that turns the evidence on one run into a verdict, and says why."""

from dataclasses import dataclass, fields
from typing import Any, Literal

from tdsignal.research.luck.sharpe import Floats, Moments

Verdict = Literal["edge", "inconclusive", "no edge"]

FEWEST_TRADES = 30
# In a strong drift only the shift test can refuse a false edge, so its level is the error rate.
TIMING_LEVEL = 0.01
COST_STRESS = 1.5
LEAST_START_SHARE = 0.5
WORTH_TRADING = 1.0  # an annual Sharpe ratio


@dataclass(frozen=True, eq=False)
class Luck:
    """One run against luck. Sharpe ratios are annual, and a figure is None where undefined."""

    sharpe_low: float | None  # the 95% interval
    sharpe_high: float | None
    confirmable_sharpe: float  # the smallest that this much data could confirm
    timing_sharpe: float | None  # of the positions over whole bars, without costs or drift
    shift_p_value: float | None
    break_even_spread: float | None  # None also where it would lose with no spread
    break_even_unit: str | None  # pips, %, atr, or x for times a spread that varies
    stressed_profit: float  # at COST_STRESS times the costs, with the votes frozen
    profit_without_rollover: float | None  # None where the spread never widens
    start_share: float | None  # of its growth that the median later learning start has
    trades: int
    net_profit: float
    wiped_out: bool
    bars_per_year: float
    moments: Moments | None  # of the returns of single bars
    shifted_sharpes: Floats  # a sample of what `timing_sharpe` is at other times

    @property
    def verdict(self) -> Verdict:
        return "edge" if self.objection is None else self.short_of_edge

    @property
    def short_of_edge(self) -> Verdict:
        """The verdict once any test has failed."""
        if self.trades < FEWEST_TRADES:
            return "inconclusive"
        ruled_out = self.sharpe_high is None or self.sharpe_high < WORTH_TRADING
        return "no edge" if ruled_out else "inconclusive"

    @property
    def reason(self) -> str:
        return self.objection or (
            f"It pays after costs, with {self.interval}, and beats the same positions at other "
            f"times ({p_text(self.shift_p_value)}). It still profits at {COST_STRESS}x the costs."
        )

    @property
    def interval(self) -> str:
        return f"a Sharpe ratio between {self.sharpe_low:.2f} and {self.sharpe_high:.2f}"

    @property
    def objection(self) -> str | None:
        """The first test that the run fails."""
        if self.trades < FEWEST_TRADES:
            return self._too_few_trades()
        if self.wiped_out:
            return "It lost the whole account. Trade a smaller size to judge the signal itself."
        if self.sharpe_low is None:
            return "Its equity never moved, so it earned nothing."
        if self.sharpe_low <= 0:
            return self._does_not_pay()
        pays = f"It pays, with {self.interval}"
        if self.net_profit <= 0:
            return "The average bar gains, but at this size the swings lose money. Trade smaller."
        if self.shift_p_value is None:
            return f"{pays}, but no position that it held through a bar shows any timing."
        if self.shift_p_value >= TIMING_LEVEL:
            return (
                f"{pays}, but does not clearly beat the same positions at other times "
                f"({p_text(self.shift_p_value)}; an edge needs under {TIMING_LEVEL}). The profit "
                "may be the market's drift or luck, not timing."
            )
        if self.stressed_profit <= 0:
            return f"{pays}, but the profit is gone at {COST_STRESS}x the costs."
        if self.profit_without_rollover is not None and self.profit_without_rollover <= 0:
            return (
                f"{pays}, but only through trades in the rollover hours, when bars show prices "
                "that can seldom be traded."
            )
        if self.start_share is not None and self.start_share < LEAST_START_SHARE:
            return (
                f"{pays}, but that hangs on where learning begins: with a later start it "
                f"typically makes {max(self.start_share, 0):.0%} as much."
            )
        return None

    def _too_few_trades(self) -> str:
        count = {0: "no trades", 1: "only 1 trade"}.get(self.trades, f"only {self.trades} trades")
        ending = " and lost the whole account" if self.wiped_out else ""
        return (
            f"Too few trades to judge: it made {count}{ending}, and a verdict needs "
            f"{FEWEST_TRADES}."
        )

    def _does_not_pay(self) -> str:
        if self.short_of_edge == "inconclusive":
            return (
                f"With {self.interval}, the result could be luck or a real edge. This much data "
                f"cannot confirm a Sharpe ratio below {self.confirmable_sharpe:.2f}."
            )
        timed = self.shift_p_value is not None and self.shift_p_value < TIMING_LEVEL
        return f"It does not pay: {self.interval} after costs rules out an edge worth trading." + (
            f" Its timing beats chance ({p_text(self.shift_p_value)}), but not its costs."
            if timed
            else ""
        )

    def summary(self) -> dict[str, Any]:
        """Flat and ready for JSON. Leaves out what the run's own statistics say."""
        names = [field.name for field in fields(self)]
        figures = {name: getattr(self, name) for name in names[: names.index("trades")]}
        return {"verdict": self.verdict, "reason": self.reason, **figures}


def p_text(p_value: float | None) -> str:
    assert p_value is not None
    return "p < 0.001" if p_value < 0.001 else f"p = {p_value:.3f}"
