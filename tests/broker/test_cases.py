"""Fills worked out by hand: long and short, with and without spread, on GBPUSD and USDJPY.

A case is written for a long that opens at 100, in steps of ten pips, as the prices at which that
long could close. `Setup` turns it into the bid bars that put either side in the same place.
"""

from dataclasses import dataclass
from itertools import product

import pytest
from pytest import approx

from tests.broker.helpers import FREE, figures, make_bars, rows_of, run_votes

LEVELS = {"stop_loss": 50, "take_profit": 100}  # at 95 and 110


@dataclass
class Setup:
    symbol: str
    side: int
    spread: int

    def __post_init__(self):
        self.fill, self.pip = (1.2345, 0.0001) if self.symbol == "GBPUSD" else (114.35, 0.01)
        self.open = 100 - self.spread / 10  # where it could close as it opens at 100

    def price(self, steps):
        return round(self.fill + self.side * (steps - 100) * 10 * self.pip, 5)

    def run(self, rows, votes=(100,), **raw):
        below = self.spread * self.pip * (self.side < 0)  # a short closes at the ask
        bids = [[round(self.price(steps) - below, 5) for steps in row] for row in rows]
        bids = [(bid[0], max(bid), min(bid), bid[3]) for bid in [[bids[0][0]] * 4, *bids]]
        raw = FREE | {"spread": self.spread, "lots": 1} | raw
        return run_votes(make_bars(bids, self.symbol), [self.side * vote for vote in votes], **raw)

    def dollars(self, steps, entry=100):
        """What one lot makes by closing there."""
        quoted = (steps - entry) * 10 * self.pip * 100_000
        return quoted if self.symbol == "GBPUSD" else quoted / self.price(steps)

    def check(self, ledger, bar, steps, reason, entry=100):
        side = "long" if self.side > 0 else "short"
        assert rows_of(ledger, "side", "exit_bar", "exit_reason")[0] == (side, bar, reason)
        assert rows_of(ledger, "entry_price", "exit_price", "profit")[0] == approx(
            (self.price(entry), self.price(steps), self.dollars(steps, entry)), rel=1e-10, abs=1e-9
        )


@pytest.fixture(params=product(["GBPUSD", "USDJPY"], [1, -1], [0, 2]), ids=str)
def on(request):
    return Setup(*request.param)


def test_a_gap_past_the_stop_fills_at_the_open(on):
    ledger = on.run([(on.open, 101, 99, 100), (90, 96, 89, 96)], **LEVELS)
    on.check(ledger, 2, 90, "stop_loss")


def test_a_gap_past_the_target_fills_at_the_open_though_the_bar_then_falls(on):
    ledger = on.run([(on.open, 101, 99, 100), (115, 115, 94, 94)], **LEVELS)
    on.check(ledger, 2, 115, "take_profit")
    assert figures(ledger)["ambiguous_bars"] == 0


def test_the_entry_bar_can_touch_the_stop(on):
    on.check(on.run([(on.open, 101, 95, 100), (100,) * 4], **LEVELS), 1, 95, "stop_loss")


def test_the_entry_bar_can_touch_the_target(on):
    on.check(on.run([(on.open, 110, 99, 100), (100,) * 4], **LEVELS), 1, 110, "take_profit")


def test_a_tenth_of_a_pip_short_of_a_level_is_no_touch(on):
    on.check(on.run([(on.open, 109.99, 95.01, 103)], **LEVELS), 1, 103, "end")


@pytest.mark.parametrize("quiet_bars", [0, 13])
def test_the_stop_wins_a_bar_that_touches_both(on, quiet_bars):
    rows = [(on.open, 101, 99, 100)] * (1 + quiet_bars) + [(100, 110, 95, 105)] + [(105,) * 4] * 6
    ledger = on.run(rows, **LEVELS, rollover_spread=1)
    on.check(ledger, 2 + quiet_bars, 95, "stop_loss")
    assert figures(ledger)["ambiguous_bars"] == 1


def test_a_reversal_comes_before_a_stop_later_in_the_bar(on):
    ledger = on.run([(on.open, 101, 99, 100), (99, 100, 95, 96)], [100, -100], **LEVELS)
    on.check(ledger, 2, 99, "signal")
    assert ledger.held == -on.side
    assert rows_of(ledger, "entry_bar", "entry_price")[1] == approx((2, on.price(99)))


def test_the_first_peak_is_the_deposit(on):
    loss = -on.dollars(95)
    ledger = on.run([(on.open, on.open, 95, 95), (95, 97, 95, 97)], deposit=20 * loss)
    assert figures(ledger)["max_drawdown_pct"] == approx(5)


def test_an_open_loss_is_a_drawdown_though_the_trade_closes_flat(on):
    loss = -on.dollars(80)
    ledger = on.run([(on.open, on.open, 80, 80), (80, 100, 80, 100)], deposit=5 * loss)
    on.check(ledger, 2, 100, "end")
    found = figures(ledger)
    assert (found["max_drawdown_pct"], found["balance_max_drawdown_pct"]) == (approx(20), 0)
    assert (found["wins"], found["losses"], found["net_profit"]) == (0, 0, 0)


def test_a_trailing_stop_follows_the_close_and_never_goes_back(on):
    rows = [(on.open, 109, 98, 106), (106, 107, 103.1, 104), (104, 104, 103, 104)]
    on.check(on.run(rows, trailing_stop=30, stop_loss=50), 3, 103, "trailing_stop")


def test_max_bars_closes_at_the_next_open(on):
    rows = [(on.open, 101, 99, 101), (101, 103, 101, 102), (104, 105, 103, 105)]
    on.check(on.run(rows, max_bars=2), 3, 104, "max_bars")


def test_slippage_worsens_market_and_stop_fills_but_not_the_target(on):
    first = (on.open, 101, 99, 100)
    stopped = on.run([first, (100, 100, 90, 90)], slippage=10, **LEVELS)
    on.check(stopped, 2, 95, "stop_loss", entry=101)
    on.check(
        on.run([first, (100, 120, 100, 120)], slippage=10, **LEVELS), 2, 111, "take_profit", 101
    )


def test_a_limit_order_fills_at_its_price_without_slippage(on):
    reach = on.open - 2  # the entry quote touches 98
    rows = [(on.open, 101, 99, 100), (100, 112, reach, 107), (107, 108, 107, 107)]
    ledger = on.run(rows, entry_offset=20, slippage=10, **LEVELS)
    on.check(ledger, 3, 108, "take_profit", entry=98)  # 112 may have come before the fill
    assert ledger.trades["entry_bar"][0] == 2


def test_a_pending_order_meets_its_target_in_its_own_bar_if_the_close_is_beyond(on):
    ledger = on.run([(on.open, 112, 97, 109), (109,) * 4], entry_offset=20, **LEVELS)
    on.check(ledger, 1, 108, "take_profit", entry=98)


def test_a_stop_order_slips_and_a_gap_fills_it_at_the_open(on):
    touched = on.run([(on.open, on.open + 2, 99, 101)], entry_offset=-20, slippage=10)
    on.check(touched, 1, 100, "end", entry=103)
    gapped = on.run([(on.open, 101, 99, 101), (on.open + 6, 108, 105, 108)], entry_offset=-20)
    on.check(gapped, 2, 108, "end", entry=106)


@pytest.mark.parametrize(("expiration", "trades"), [(2, 0), (3, 1)])
def test_a_pending_order_expires(on, expiration, trades):
    rows = [(on.open, 101, 99, 100), (100,) * 4, (100, 100, 90, 90)]
    found = figures(on.run(rows, entry_offset=20, expiration=expiration))
    assert (found["trades"], found["expired_orders"]) == (trades, 1 - trades)


def test_an_opposite_vote_cancels_a_pending_order(on):
    rows = [(on.open, 101, 99, 100), (100, 100, 90, 90)]
    assert figures(on.run(rows, [100, -20], entry_offset=20, threshold_open=50))["trades"] == 0


def test_risk_pct_loses_that_share_at_the_stop(on):
    rows = [(on.open, 101, 90, 90)]
    ledger = on.run(rows, lots=None, risk_pct=2, lot_step=1e-8, **LEVELS)
    assert figures(ledger)["return_pct"] == approx(-2)


def test_a_stop_out_leaves_its_share_of_the_margin(on):
    ledger = on.run([(on.open, 101, 99, 100), (100, 100, 50, 100)], deposit=2000, stop_out_pct=30)
    margin = 1234.5 if on.symbol == "GBPUSD" else 1000
    assert rows_of(ledger, "exit_bar", "exit_reason") == [(2, "stop_out")]
    assert ledger.equity[-1] == approx(0.3 * margin)


def test_an_account_that_a_gap_wipes_out_stops_trading(on):
    ledger = on.run([(on.open, 101, 99, 100), (50,) * 4, (150,) * 4], [100] * 3, deposit=2000)
    on.check(ledger, 2, 50, "stop_out")
    found = figures(ledger)
    assert (found["wiped_out"], found["trades"], found["refused_no_margin"]) == (1, 1, 0)
    assert found["final_equity"] == approx(2000 + on.dollars(50))
    assert found["cagr_pct"] == -100
