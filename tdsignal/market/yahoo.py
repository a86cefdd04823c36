"""Downloads bars through yfinance, and names what went wrong when it cannot."""

import logging
import re
import threading
import time
from concurrent.futures import Future
from typing import Any

import numpy as np

from tdsignal.errors import DataError, DownloadError
from tdsignal.market.bars import Bars, Prices
from tdsignal.market.clock import DAY, Zone
from tdsignal.market.repairs import counted, quoted_digits
from tdsignal.market.symbols import Symbol

# Days of history for each interval, a day inside the limit: Yahoo refuses rather than trims.
HISTORY_DAYS = {"1m": 29, "2m": 59, "5m": 59, "15m": 59, "30m": 59, "1h": 729, "1d": 36_000}
DAYS_A_REQUEST = {"1m": 7}
PATIENCE = 10.0  # seconds for each request; yfinance's own timeouts add up to over a minute
QUOTE_DELAY = 20 * 60
OFFLINE = "Use a file with --data FILE, or try --sample, which needs no network."
EXAMPLES = "Symbols look like GBPUSD, AAPL, VOD.L or ^GSPC."
ALTERNATIVES = {"metal": "Its futures are GC=F and SI=F.", "crypto": "Its coins look like BTC-USD."}


class NoBarsError(DownloadError):
    """Yahoo answered, but with no bars."""


def now() -> int:
    return int(time.time())


def earliest(interval: str) -> int:
    return now() - HISTORY_DAYS[interval] * DAY


def download(symbol: Symbol, interval: str, since: int | None = None) -> Bars:
    """The closed bars from `since`, or from as far back as Yahoo goes, adjusted as of today."""
    if not re.fullmatch(r"[A-Z0-9^=.&-]{1,30}", symbol.yahoo):
        raise DataError(f"{symbol.name!r} is not a symbol. {EXAMPLES}")
    import pandas as pd

    asked = now()
    first = earliest(interval) if since is None else max(since, earliest(interval))
    span = DAYS_A_REQUEST.get(interval, HISTORY_DAYS[interval] + 1) * DAY
    replies = [
        _ask(symbol, interval=interval, start=start, end=min(start + span, asked))
        for start in range(first, asked, span)
    ]
    replies = [(frame, session) for frame, session in replies if len(frame)]
    if replies:
        frame = pd.concat(frame for frame, _ in replies)
        bars = _to_bars(frame.sort_index(kind="stable"), symbol, interval)
        bars = _closed(bars, frame.index.tz, replies[-1][1], asked)
    if not replies or not len(bars):
        raise NoBarsError(
            f"Yahoo sent no {interval} bars for {symbol.yahoo}. Try another --tf, or a file with "
            "--data FILE."
        )
    return bars


def adjustment_since(symbol: Symbol, moment: int) -> float:
    """What the splits and dividends after `moment` multiply the prices before it by."""
    frame, _ = _ask(symbol, interval="1d", start=moment - 7 * DAY, end=now(), auto_adjust=False)
    later = _seconds(frame.index) > moment if len(frame) else np.ones(0, bool)
    if later.all():
        raise NoBarsError(f"Yahoo sent no daily bars to check {symbol.yahoo} for splits with.")
    last, splits = frame[~later].iloc[-1], frame["Stock Splits"][later]
    return float(last["Adj Close"] / last["Close"] / splits[splits > 0].prod())


def rounded(prices: Prices, symbol: Symbol) -> Prices:
    """Without the noise of Yahoo's single precision. Each price is rounded by its own size."""
    size = np.floor(np.log10(np.abs(prices), where=prices != 0, out=np.zeros_like(prices)))
    digits = 6 - size
    if symbol.kind == "fx":
        digits = np.where(size >= -1, 3 if symbol.quote == "JPY" else np.minimum(digits, 5), digits)
    scale = 10.0 ** np.maximum(digits, 0)
    return np.round(prices * scale) / scale


def _ask(symbol: Symbol, **request: Any) -> tuple[Any, int]:
    """One reply: its bars, and when the latest session ends."""
    import pandas as pd
    import yfinance as yf
    from yfinance import exceptions

    reply: Future[tuple[Any, int]] = Future()

    def work() -> None:
        try:
            ticker = yf.Ticker(symbol.yahoo)
            frame = ticker.history(**request, timeout=PATIENCE)
            reply.set_result((frame, _session_end(ticker)))
        except Exception as error:
            reply.set_exception(error)

    logger = logging.getLogger("yfinance")
    hidden, level = yf.config.debug.hide_exceptions, logger.level
    yf.config.debug.hide_exceptions = False
    logger.setLevel(logging.CRITICAL)
    threading.Thread(target=work, daemon=True).start()
    try:
        return reply.result(PATIENCE)
    except exceptions.YFRateLimitError:
        raise DownloadError(
            f"Yahoo's rate limit is reached: wait a few minutes. {OFFLINE}"
        ) from None
    except exceptions.YFTickerMissingError as error:
        if isinstance(error, exceptions.YFTzMissingError) or "symbol may be delisted" in str(error):
            hint = ALTERNATIVES.get(symbol.kind, EXAMPLES)
            raise DataError(f"Yahoo does not know the symbol {symbol.yahoo}. {hint}") from None
        return pd.DataFrame(), 0
    except Exception as error:  # yfinance lets connection, JSON and key errors through as they are
        if isinstance(error, OSError) and not isinstance(error, ValueError):
            raise DownloadError(f"Yahoo cannot be reached: check the network. {OFFLINE}") from None
        raise DownloadError(f"Yahoo's reply made no sense: try again later. {OFFLINE}") from error
    finally:
        yf.config.debug.hide_exceptions = hidden
        logger.setLevel(level)


def _session_end(ticker: Any) -> int:
    regular = ticker.get_history_metadata().get("currentTradingPeriod", {}).get("regular")
    return int(regular["end"].timestamp()) if regular else 0


def _seconds(index: Any) -> np.ndarray:
    return index.as_unit("s").asi8


def _to_bars(frame: Any, symbol: Symbol, interval: str) -> Bars:
    intraday = interval != "1d"
    index = frame.index if intraday else frame.index.tz_localize(None).normalize()
    once = ~index.duplicated(keep="last")
    frame, index = frame[once], index[once]
    prices = frame[["Open", "High", "Low", "Close"]].to_numpy(np.float64)
    if intraday and "Dividends" in frame:  # Yahoo takes dividends out of daily bars only
        before = frame["Close"].ffill().shift()
        kept = (1 - frame["Dividends"] / before).where(lambda share: share > 0, 1).to_numpy()
        prices = prices * np.r_[np.cumprod(kept[:0:-1])[::-1], 1][:, None]
    # Yahoo writes 0 for a price that it lacks.
    whole = (np.isfinite(prices) & (prices != 0)).all(axis=1)
    o, h, low, c = (rounded(column, symbol) for column in prices[whole].T)
    high, lowest = np.max([o, h, low, c], axis=0), np.min([o, h, low, c], axis=0)
    widened = np.count_nonzero((high > h) | (lowest < low))
    volume = frame["Volume"].fillna(0).to_numpy(np.float64)[whole]
    return Bars(
        _seconds(index)[whole].astype("datetime64[s]"),
        *(o, high, lowest, c),
        symbol=symbol.name,
        tf=interval,
        digits=quoted_digits(c),
        volume=volume if volume.any() else None,
        price_side="mid",
        origin=f"Yahoo {symbol.yahoo}",
        findings=(
            *counted("partial", np.count_nonzero(~whole), "skipped {} row(s) with a price missing"),
            *counted(
                "widened", widened, "widened the range of {} bar(s) to hold the open and close"
            ),
        ),
    )


def _closed(bars: Bars, zone: Any, session_end: int, asked: int) -> Bars:
    """Without the bar that is forming, or the live quote that may follow it off the grid."""
    opens = bars.time.view(np.int64)
    live = np.zeros(len(bars), bool)
    if not bars.intraday:
        opens = Zone(zone).utc(opens)
    elif len(bars) > 1:
        live[-1] = opens[-1] % 60 or opens[-1] - opens[-2] < bars.bar_seconds
    ends = opens + bars.bar_seconds
    # A session's last bar ends with it, once Yahoo's delayed quotes have caught up.
    ends = np.where(opens < session_end, np.minimum(ends, session_end + QUOTE_DELAY), ends)
    return bars[(ends <= asked) & ~live]
