"""Known bars, and files that spell them in many ways."""

from datetime import datetime, timedelta
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from tdsignal.market.sources import load_bars
from tdsignal.settings import parse, resolve

HEADER = "time,open,high,low,close"
PRICES = ",{o},{h},{l},{c}"
CLEAN = "{t:%Y-%m-%dT%H:%M:%SZ}" + PRICES


def rows(count=72, start="2022-03-11", step=timedelta(hours=1), price=1.3, digits=5, seed=0):
    """A walk in which each bar opens near the close before it. Daily bars skip weekends."""
    rng, time, made = np.random.default_rng(seed), datetime.fromisoformat(start), []
    while len(made) < count:
        if step != timedelta(days=1) or time.weekday() < 5:
            o = price * (1 + rng.normal(0, 0.0001))
            price = o * (1 + rng.normal(0, 0.003))
            high, low = max(o, price) * 1.001, min(o, price) * 0.999
            o, h, low, c = (round(float(p), digits) for p in (o, high, low, price))
            unix = int((time - datetime(1970, 1, 1)).total_seconds())
            made.append(SimpleNamespace(t=time, o=o, h=h, l=low, c=c, v=100 + len(made), unix=unix))
        time += step
    return made


def daily(count=60, **how):
    return rows(count, **{"start": "2022-02-14", "step": timedelta(days=1)} | how)


def lines(bars, form=CLEAN):
    return [form(bar) if callable(form) else form.format(**vars(bar)) for bar in bars]


def stamped(stamp):
    """The form of a line that has `stamp(bar)` before the four prices."""
    return lambda bar: f"{stamp(bar)}" + PRICES.format(**vars(bar))


def write(text, name="bars.csv", encoding="utf-8"):
    path = Path(name)
    path.parent.mkdir(exist_ok=True)
    text = text if isinstance(text, str | bytes) else "\n".join(text) + "\n"
    path.write_bytes(text if isinstance(text, bytes) else text.encode(encoding))
    return path


def clean(bars, name="bars.csv"):
    return write([HEADER, *lines(bars)], name)


def settings(**values):
    return resolve(parse(values))


def load(text, **values):
    return load_bars(settings(data=text if isinstance(text, Path) else write(text), **values))


def assert_same(bars, expected):
    assert bars.time.tolist() == [bar.t for bar in expected]
    for name in ("open", "high", "low", "close"):
        assert getattr(bars, name).tolist() == [getattr(bar, name[0]) for bar in expected], name


def counts(bars):
    return {finding.kind: finding.count for finding in bars.findings}


def serious(bars):
    return [finding.kind for finding in bars.findings if finding.serious]
