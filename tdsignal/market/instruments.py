"""The pip, contract and costs of each class of instrument, where the user gives none."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from tdsignal.market.bars import Bars
from tdsignal.market.symbols import STABLECOINS, Symbol, identify
from tdsignal.settings import Distance, Settings
from tdsignal.settings.declared import INSTRUMENT_SETTINGS


class Terms(NamedTuple):
    """What a retail account is offered on one class of instrument."""

    spread: Distance
    swap_long: Distance
    swap_short: Distance
    leverage: float
    contract_size: float = 1.0
    lot_step: float = 0.01
    step_worth: float = 10.0  # the lot step shrinks until one step is worth at most this
    rollover_spread: float = 1.0
    fee_pct: float = 0.0


def _percent(value: float) -> Distance:
    return Distance(value, "%")


def _currencies(spread: Distance, swap: Distance) -> Terms:
    return Terms(spread, swap, swap, 100.0, 100_000.0, step_worth=2_500.0, rollover_spread=5.0)


FREE = Distance(0.0)
TERMS = {
    "major": _currencies(Distance(1.0), Distance(-0.3)),
    "cross": _currencies(Distance(2.0), Distance(-0.5)),
    "exotic": _currencies(_percent(0.05), _percent(-3.0)),
    "metal": Terms(
        _percent(0.02), _percent(-3.0), _percent(-1.0), 20.0, 100.0,
        step_worth=250.0, rollover_spread=3.0,
    ),
    "crypto": Terms(_percent(0.02), FREE, _percent(-10.0), 2.0, lot_step=0.0001, fee_pct=0.05),
    "stock": Terms(_percent(0.02), FREE, _percent(-1.0), 5.0),
    "index": Terms(_percent(0.015), _percent(-3.0), _percent(-1.0), 20.0),
    "future": Terms(_percent(0.03), FREE, FREE, 10.0),
    "unknown": Terms(_percent(0.05), FREE, _percent(-1.0), 5.0, lot_step=0.0001),
}  # fmt: skip
LIQUID_CURRENCIES = {"USD", "EUR", "GBP", "JPY", "CHF", "CAD", "AUD", "NZD"}
# Silver and platinum are quoted wider than gold.
OTHER_METAL = TERMS["metal"]._replace(spread=_percent(0.1))
SILVER_OUNCES = 5_000.0


def with_instrument(settings: Settings, bars: Bars) -> Settings:
    """`settings` with every instrument setting filled in. Only the first bars' prices count."""
    saved = _saved(settings, bars)
    given = _set_in({name: getattr(settings, name) for name in INSTRUMENT_SETTINGS})
    usual = _usual(identify(bars.symbol), bars, saved | given)
    saved_pip = saved.get("pip", given.get("pip", usual["pip"]))
    pip = given.get("pip", saved_pip)
    filled = _in_pips(usual, usual["pip"] / pip) | _in_pips(saved, saved_pip / pip)
    if "spread" in given:
        filled["min_spread"] = 0.0
    return replace(settings, **filled | given)


def meets_min_spread(settings: Settings, bars: Bars) -> bool:
    """Whether prices fall so low that a spread in percent is raised to `min_spread`."""
    spread, least = settings.spread, (settings.min_spread or 0) * (settings.pip or 0)
    if not (least and isinstance(spread, Distance) and spread.unit == "%"):
        return False
    return bool(spread.value / 100 * bars.open.min() < least)


def conversion_symbols(settings: Settings, bars: Bars) -> tuple[str, ...]:
    """The pairs whose bars would convert profit: quote to account currency, then the reverse."""
    symbol = identify(bars.symbol)
    account, quote = money(settings.account_currency or symbol.quote), money(symbol.quote)
    if symbol.kind == "unknown" or account in (quote, money(symbol.base)):
        return ()
    return identify(quote + account).name, identify(account + quote).name


def money(currency: str) -> str:
    """The currency, with dollar stablecoins counted as dollars."""
    return "USD" if currency in STABLECOINS.split("|") else currency


def _saved(settings: Settings, bars: Bars) -> dict[str, Any]:
    wanted = identify(bars.symbol or bars.origin).name
    tables = (table for key, table in settings.instruments.items() if identify(key).name == wanted)
    return _set_in(next(tables, {}))


def _set_in(values: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def _in_pips(values: Mapping[str, Any], ratio: float) -> dict[str, Any]:
    """The same price distances, counted in pips that are `ratio` times smaller."""

    def scaled(name: str, value: Any) -> Any:
        if isinstance(value, Distance) and value.unit == "pips":
            return Distance(_tidy(value.value * ratio))
        return _tidy(value * ratio) if name == "min_spread" else value

    return {name: value if ratio == 1 else scaled(name, value) for name, value in values.items()}


def _tidy(value: float) -> float:
    return float(f"{value:.12g}")


def _usual(symbol: Symbol, bars: Bars, chosen: Mapping[str, Any]) -> dict[str, Any]:
    terms, price = _terms(symbol), float(bars.open[0])
    unit_worth, pip = 1.0 if _buys_dollars(symbol) else price, _pip(symbol, price)
    lot_worth = chosen.get("contract_size", terms.contract_size) * unit_worth
    # Closes bounce between bid and ask, which looks like an edge if the spread is under a tick.
    ticks = (10.0**-bars.digits * (bars.digits >= 2), pip * (symbol.kind == "stock"))
    floored = terms.spread.unit == "%" and "spread" not in chosen
    return {
        **{name: value for name, value in terms._asdict().items() if name in INSTRUMENT_SETTINGS},
        "min_spread": _tidy(max(ticks) / pip) if floored else 0.0,
        "slippage": FREE,
        "commission": 0.0,
        "account_currency": usual_currency(symbol),
        "pip": pip,
        "lot_step": min(terms.lot_step, _power_of_ten(terms.step_worth / lot_worth)),
    }


def usual_currency(symbol: Symbol) -> str:
    """An account currency that the symbol's own price can convert its profit to."""
    return "USD" if _buys_dollars(symbol) else money(symbol.quote)


def _buys_dollars(symbol: Symbol) -> bool:
    return symbol.kind == "fx" and symbol.base == "USD"


def _terms(symbol: Symbol) -> Terms:
    if symbol.kind == "metal" and symbol.base != "XAU":
        silver = symbol.base == "XAG"
        return OTHER_METAL._replace(contract_size=SILVER_OUNCES) if silver else OTHER_METAL
    if symbol.kind != "fx":
        return TERMS[symbol.kind]
    currencies = {symbol.base, symbol.quote}
    if not currencies <= LIQUID_CURRENCIES:
        return TERMS["exotic"]
    return TERMS["major" if "USD" in currencies else "cross"]


def _pip(symbol: Symbol, price: float) -> float:
    if symbol.kind == "fx" and symbol.quote in LIQUID_CURRENCIES:
        return 0.01 if symbol.quote == "JPY" else 0.0001
    if symbol.kind == "metal":
        return 0.01 if symbol.base == "XAG" else 0.1
    if symbol.kind == "stock":
        return 0.01 if price >= 1 else 0.0001
    # Between 0.2 and 2 basis points, as a pip is on the major pairs.
    basis_point = _power_of_ten(price / 5_000)
    if symbol.kind == "fx":
        return 0.0001 if price < 50 else max(basis_point, 0.01)
    if symbol.kind == "index":
        return 1.0 if price >= 500 else basis_point
    return min(basis_point, 1.0)


def _power_of_ten(limit: float) -> float:
    """The largest that does not exceed `limit`."""
    return float(f"1e{math.floor(math.log10(limit) + 1e-9)}")
