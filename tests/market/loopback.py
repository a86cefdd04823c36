"""A stand-in for Yahoo on this machine, which the real yfinance talks to."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

import numpy as np
import requests

DAY = 86_400
LIMITS = {"1m": 30 * DAY, "5m": 60 * DAY, "15m": 60 * DAY, "1h": 730 * DAY}
NOT_FOUND = {"code": "Not Found", "description": "No data found, symbol may be delisted"}


class Yahoo(ThreadingHTTPServer):
    """`series` maps (ticker, interval) to {time: price}. `fault` answers every request instead."""

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.series, self.events, self.adjusted, self.requests = {}, {}, {}, []
        self.zone, self.session, self.fault = "UTC", (0, 0), None
        self.now = int(time.time())
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def chart(self, ticker, query):
        if all(ticker != known for known, _ in self.series):
            return 404, {"chart": {"result": None, "error": NOT_FOUND}}
        interval = query["interval"]
        first, last = int(query.get("period1", self.now)), int(query.get("period2", self.now))
        if "period1" in query:
            self.requests.append((ticker, interval, first, last))
        if first < self.now - LIMITS.get(interval, np.inf) or (
            interval == "1m" and last - first > 8 * DAY
        ):
            error = {"code": "Unprocessable Entity", "description": "data not available"}
            return 422, {"chart": {"result": None, "error": error}}
        bars = {
            t: p for t, p in self.series.get((ticker, interval), {}).items() if first <= t < last
        }
        result = {"meta": self.meta(ticker, bars), "indicators": {"quote": [{}]}}
        if bars:
            shares = {"open": 1, "high": 1.002, "low": 0.999, "close": 1.001}
            quote = {
                key: [float(np.float32(p * s)) for p in bars.values()] for key, s in shares.items()
            }
            adjusted = [
                c * self.adjusted.get(t, 1) for t, c in zip(bars, quote["close"], strict=True)
            ]
            result["indicators"] = {"quote": [quote | {"volume": [0] * len(bars)}]}
            if interval == "1d":
                result["indicators"]["adjclose"] = [{"adjclose": adjusted}]
            result |= {"timestamp": list(bars), "events": self.events}
        return 200, {"chart": {"result": [result], "error": None}}

    def meta(self, ticker, bars):
        def period(start, end):
            return {"timezone": "GMT", "start": start, "end": end, "gmtoffset": 0}

        days = sorted({t - t % DAY for t in bars})
        return {
            "currency": "USD",
            "symbol": ticker,
            "instrumentType": "CURRENCY" if "=" in ticker else "EQUITY",
            "exchangeTimezoneName": self.zone,
            "priceHint": 4,
            "validRanges": ["1d", "5d", "max"],
            "currentTradingPeriod": dict.fromkeys(
                ("pre", "regular", "post"), period(*self.session)
            ),
        } | ({"tradingPeriods": [[period(day, day + DAY)] for day in days]} if days else {})

    def client(self):
        """A session that sends every URL here, Yahoo's cookie hosts included."""
        port = self.server_port

        class Session(requests.Session):
            def request(self, method, url, **how):
                self.trust_env = False
                return super().request(
                    method, f"http://127.0.0.1:{port}{urlsplit(url).path}", **how
                )

        return Session()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        if self.server.fault:
            answer = self.server.fault()
        elif "/chart/" in url.path:
            answer = self.server.chart(
                unquote(url.path.rpartition("/")[2]), dict(parse_qsl(url.query))
            )
        else:
            answer = 200, "crumb" if "crumb" in url.path else {}
        if answer:
            status, body = answer
            self.send_response(status)
            self.end_headers()
            self.wfile.write((body if isinstance(body, str) else json.dumps(body)).encode())

    def log_message(self, *_):
        pass
