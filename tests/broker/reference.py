"""A slow, plain reading of docs/broker.md, with real bids and asks, dates and fractions of lots.

It shares no code with the broker. Prices are compared after rounding to ten decimals.
"""

import math
from collections import Counter
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace
from zoneinfo import ZoneInfo

NEW_YORK = ZoneInfo("America/New_York")
NIGHTS = (1, 1, 3, 1, 1, 0, 0)


def at_least(a, b):
    return round(a - b, 10) >= 0


class Reference:
    def __init__(self, bars, settings, votes, start, stop, rates=None):
        """`rates` converts the quote currency at each close."""
        self.bars, self.s, self.rates = bars, settings, rates
        self.times = [datetime.fromtimestamp(t, UTC) for t in bars.time.astype(int).tolist()]
        self.balance, self.trade, self.order = settings.deposit, None, None
        self.trades, self.equity, self.counts = [], [], Counter()
        for self.t in range(start, stop):
            self.price_bar()
            voted = self.t - 1 - settings.delay_bars
            self.play(float(votes[voted]) if voted >= start else None, self.t == stop - 1)

    def play(self, vote, last):
        s, t = self.s, self.t
        if trade := self.trade:
            trade.swap += self.swap(trade.side, t - 1, self.times[t - 1], self.times[t])
            price = self.exit_price(trade.side, "open")
            level, reason = self.nearest_stop(0, self.rate_before)
            if at_least(trade.side * level, trade.side * price):
                self.close(price, reason, self.rate_before)
            elif at_least(trade.side * price, trade.side * trade.target):
                self.close(price, "take_profit", self.rate_before)
            elif s.max_bars and t - trade.entry_bar >= s.max_bars:
                self.close(price, "max_bars", self.rate_before)
            elif self.against(trade.side, vote) or (vote == 0 and s.on_hold == "close"):
                self.close(price, "signal", self.rate_before)
        if order := self.order:
            if t - order.bar >= s.expiration or not self.in_hours():
                self.counts["expired_orders"] += 1
                self.order = None
            elif self.against(order.side, vote):
                self.order = None
        if not self.trade and not self.order and self.balance > 0:
            self.act_on(vote)

        first = self.exit_price(self.trade.side, "open") if self.trade else None
        pending = self.order is not None
        if pending:
            first = self.try_order()
        if self.trade:
            self.inside(first, pending)

        worth = 0
        if trade := self.trade:
            price = self.exit_price(trade.side, "close")
            trade.trailed = self.better(trade.side, trade.trailed, price - trade.side * trade.trail)
            if last:
                self.close(price, "end", self.rate, self.swap_inside(trade.side))
            else:
                worth = self.worth(price, self.rate, self.swap_inside(trade.side))
        self.equity.append(self.balance + worth)

    def act_on(self, vote):
        s = self.s
        if not vote or abs(vote) < s.threshold_open or not self.in_hours():
            return
        side = 1 if vote > 0 else -1
        if s.direction in ("both", "long" if side > 0 else "short"):
            price = self.exit_price(-side, "open")
            if offset := self.distance(s.entry_offset, price):
                level = price - side * offset
                self.order = SimpleNamespace(side=side, level=level, limit=offset > 0, bar=self.t)
            else:
                self.open(side, price, True)

    def try_order(self):
        side, level, limit = self.order.side, self.order.level, self.order.limit
        way = -side if limit else side  # the way that the price must go to reach the order
        price = self.exit_price(-side, "open")
        if at_least(way * price, way * level):
            self.order = None
            self.open(side, price, not limit)
            return self.exit_price(side, "open")
        if at_least(way * self.exit_price(-side, "high" if way > 0 else "low"), way * level):
            self.order = None
            self.open(side, level, not limit)
            if self.trade:
                self.trade.swap -= max(self.swap_inside(side), 0)
            return self.better(side, level - side * self.inner_spread, self.worst(side))
        return None

    def inside(self, first, pending):
        trade, side = self.trade, self.trade.side
        swap = min(self.swap_inside(side), 0)
        level, reason = self.nearest_stop(swap, self.rate)
        best = self.exit_price(side, "close" if pending else "high" if side > 0 else "low")
        on_target = at_least(side * best, side * trade.target)
        if at_least(side * level, side * self.worst(side)):
            self.counts["ambiguous_bars"] += on_target
            trade.seen.append(first)
            self.close(self.better(-side, level, first), reason, self.rate, swap)
        elif on_target:
            trade.seen += [first, self.worst(side)]
            self.close(trade.target, "take_profit", self.rate, swap)
        else:
            trade.seen += [best, self.worst(side)]

    def nearest_stop(self, swap, rate):
        trade, side = self.trade, self.trade.side
        needed = self.s.stop_out_pct / 100 * trade.margin
        low, high = 1e-9, 1e6
        for _ in range(70):
            middle = (low + high) / 2
            short_of_margin = self.balance + self.worth(middle, rate, swap) <= needed
            low, high = (middle, high) if short_of_margin == (side > 0) else (low, middle)
        levels = [(trade.stop, "stop_loss"), (trade.trailed, "trailing_stop"), (low, "stop_out")]
        return max(levels, key=lambda level: round(side * level[0], 10))

    def open(self, side, price, slips):
        s = self.s
        price += side * self.distance(s.slippage, price) * slips
        stop, trail = self.distance(s.stop_loss, price), self.distance(s.trailing_stop, price)
        lot_worth = s.contract_size * price * self.convert(price, self.rate_before)
        if s.lots:
            lots = s.lots
        elif s.risk_pct:
            risk = min(stop, trail)
            loss = s.contract_size * risk * self.convert(price - side * risk, self.rate_before)
            lots = self.balance * s.risk_pct / 100 / loss
        elif s.margin_pct:
            lots = self.balance * s.margin_pct / 100 * s.leverage / lot_worth
        else:
            lots = self.balance * s.notional_pct / 100 / lot_worth
        lots = math.floor(round(lots / s.lot_step, 6)) * s.lot_step
        margin = lots * lot_worth / s.leverage
        if not lots:
            self.counts["refused_too_small"] += 1
        elif not at_least(self.balance, margin):
            self.counts["refused_no_margin"] += 1
        else:
            self.trade = SimpleNamespace(
                side=side,
                lots=lots,
                units=lots * s.contract_size,
                entry_bar=self.t,
                entry_price=price,
                margin=margin,
                commission=lots * (s.commission + lot_worth * s.fee_pct / 100),
                swap=0.0,
                stop=price - side * stop,
                target=price + side * self.distance(s.take_profit, price),
                trail=trail,
                trailed=price - side * trail,
                seen=[price],
            )

    def close(self, price, reason, rate, swap=0.0):
        s, trade = self.s, self.trade
        if reason != "take_profit":
            price -= trade.side * self.distance(s.slippage, price)
        point = trade.units * self.convert(price, rate)
        trade.commission += trade.lots * s.commission + point * price * s.fee_pct / 100
        trade.profit = self.worth(price, rate, swap)
        trade.swap = (trade.swap + swap) * point
        moves = [trade.side * (seen - trade.entry_price) * point for seen in [*trade.seen, price]]
        trade.mae, trade.mfe = -min(moves), max(moves)
        trade.exit_bar, trade.exit_price, trade.exit_reason = self.t, price, reason
        self.balance += trade.profit
        self.trades.append(trade)
        self.trade = None

    def worth(self, price, rate, swap):
        trade = self.trade
        move = trade.side * (price - trade.entry_price) + trade.swap + swap
        return trade.units * move * self.convert(price, rate) - trade.commission

    def convert(self, price, rate):
        return 1 / price if self.s.account_currency == self.bars.symbol[:3] else rate

    def price_bar(self):
        bars, s, t = self.bars, self.s, self.t
        before = max(t - 1, 0)
        ranges = []
        for row in range(max(before - 13, 0), before + 1):
            last = bars.close[row - 1] if row else bars.open[0]
            ranges.append(max(bars.high[row], last) - min(bars.low[row], last))
        self.atr = max(sum(ranges) / len(ranges), 1e-6 * bars.close[before])
        self.rate_before, self.rate = (1, 1) if self.rates is None else self.rates[[before, t]]

        usual = bars.spread[t] if s.spread == "file" else self.distance(s.spread, bars.open[t])
        if getattr(s.spread, "unit", "") == "%":
            usual = max(usual, s.min_spread * s.pip)
        spreads = []
        for minute in range(0, bars.bar_seconds // 60 if bars.intraday else 1, 15):
            hour = (self.times[t] + timedelta(minutes=minute)).astimezone(NEW_YORK).hour
            spreads.append(usual * (s.rollover_spread if bars.intraday and hour in (17, 18) else 1))
        self.inner_spread = inner = max(spreads)
        if t and self.times[t] - self.times[t - 1] > timedelta(days=1):
            spreads = [inner, spreads[-1]]
        above_bid = {"bid": 0, "mid": 0.5, "ask": 1}[s.price_side or bars.price_side]
        self.bid, self.ask = {}, {}
        moments = {"open": spreads[0], "close": spreads[-1], "high": inner, "low": inner}
        for name, spread in moments.items():
            self.bid[name] = float(getattr(bars, name)[t] - above_bid * spread)
            self.ask[name] = self.bid[name] + spread
        for quotes in (self.bid, self.ask):
            quotes["high"], quotes["low"] = max(quotes.values()), min(quotes.values())

    def swap(self, side, row, after, until):
        """On one unit, for the rollovers after one moment, up to and including another."""
        nights, day = 0, after.astimezone(NEW_YORK).replace(hour=17, minute=0, second=0)
        while day <= until:
            nights += NIGHTS[day.weekday()] * (day > after)
            day += timedelta(days=1)
        rate = self.s.swap_long if side > 0 else self.s.swap_short
        nightly = self.distance(rate, self.bars.close[row]) / (365 if rate.unit == "%" else 1)
        return nights * nightly

    def swap_inside(self, side):
        opens, length = self.times[self.t], timedelta(seconds=self.bars.bar_seconds)
        unused = timedelta(seconds=1) if self.bars.intraday else timedelta(days=1)
        return self.swap(side, self.t, opens, opens + length - unused)

    def distance(self, distance, price):
        if distance is None:
            return math.inf
        unit = {"pips": self.s.pip, "%": price / 100, "atr": self.atr}[distance.unit]
        return distance.value * unit

    def exit_price(self, side, moment):
        return (self.bid if side > 0 else self.ask)[moment]

    def worst(self, side):
        return self.exit_price(side, "low" if side > 0 else "high")

    def better(self, side, a, b):
        return max(a, b) if side > 0 else min(a, b)

    def against(self, side, vote):
        return bool(vote) and side * vote < 0 and abs(vote) >= self.s.threshold_close

    def in_hours(self):
        hours, time = self.s.trade_hours, self.times[self.t]
        if hours is None:
            return True
        minute = time.hour * 60 + time.minute
        if hours.first < hours.last:
            return hours.first <= minute < hours.last
        return minute >= hours.first or minute < hours.last
