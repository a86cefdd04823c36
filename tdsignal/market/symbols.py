"""What a symbol names, however a trader, a broker or Yahoo spells it."""

import re
from typing import Literal, NamedTuple

Kind = Literal["fx", "metal", "crypto", "stock", "index", "future", "unknown"]

CURRENCIES = (
    "USD|EUR|GBP|JPY|CHF|CAD|AUD|NZD|SEK|NOK|DKK|PLN|CZK|HUF|RON|TRY|RUB|ZAR|MXN|BRL|CLP|COP|ARS|"
    "CNY|CNH|HKD|SGD|TWD|KRW|INR|IDR|MYR|THB|PHP|VND|ILS|AED|SAR|EGP|NGN|KES|PKR|UAH|KZT|ISK|PEN"
)
METALS = "XAU|XAG|XPT|XPD"
COINS = (
    "BTC|XBT|ETH|BNB|SOL|XRP|ADA|DOGE|LTC|BCH|DOT|LINK|AVAX|TRX|XLM|XMR|ETC|EOS|ATOM|UNI|MATIC|"
    "SHIB|TON|NEAR|SUI|AAVE|ALGO|DASH|ZEC|XTZ|FIL|PEPE|USDT|USDC"
)
STABLECOINS = "USDT|USDC|BUSD|FDUSD"
BETWEEN = r"[-/_ .]?"
BROKER_SUFFIX = r"(?:=X|[-._#+!:][A-Z0-9.]{0,6}|[MCIRZ]|MICRO|PRO|ECN|RAW|PERP)?"
PAIRS: tuple[tuple[Kind, str], ...] = (
    ("fx", f"({CURRENCIES}){BETWEEN}({CURRENCIES})"),
    ("metal", f"({METALS}){BETWEEN}({CURRENCIES})"),
    ("crypto", f"([A-Z0-9]{{2,12}}?){BETWEEN}({STABLECOINS})"),
    ("crypto", f"({COINS}){BETWEEN}({CURRENCIES}|BTC|ETH)"),
    ("crypto", r"(?!WTI|BCO|XTI|XBR)([A-Z0-9]{2,12})[-/](USD|EUR|GBP|BTC|ETH)"),
)

# Yahoo's ticker: the currency, then the names that brokers use.
INDICES = {
    "^GSPC": ("USD", "US500", "SPX500", "SP500", "SPX", "USA500"),
    "^NDX": ("USD", "US100", "NAS100", "USTEC", "NDX"),
    "^DJI": ("USD", "US30", "DJ30", "WS30", "DJI"),
    "^RUT": ("USD", "US2000"),
    "^GDAXI": ("EUR", "DE40", "GER40", "DE30", "GER30", "DAX40"),
    "^FCHI": ("EUR", "FR40", "FRA40", "CAC40"),
    "^STOXX50E": ("EUR", "EU50", "EUSTX50", "STOXX50", "EUROSTOXX50"),
    "^IBEX": ("EUR", "ES35", "ESP35", "IBEX35"),
    "^FTSE": ("GBP", "UK100", "FTSE100"),
    "^SSMI": ("CHF", "SWI20"),
    "^N225": ("JPY", "JP225", "JPN225"),
    "^HSI": ("HKD", "HK50"),
    "^AXJO": ("AUD", "AUS200"),
    "^NSEI": ("INR", "NIFTY", "NIFTY50"),
    # Brokers' oil is financed as their indices are.
    "CL=F": ("USD", "USOIL", "XTIUSD", "WTICOUSD"),
    "BZ=F": ("USD", "UKOIL", "XBRUSD", "BCOUSD"),
}
# The currency of each of Yahoo's exchange suffixes.
EXCHANGES = {
    **dict.fromkeys(("DE", "F", "PA", "AS", "BR", "MI", "MC", "LS", "VI", "HE", "IR"), "EUR"),
    **{"L": "GBP", "SW": "CHF", "ST": "SEK", "OL": "NOK", "CO": "DKK", "WA": "PLN", "IS": "TRY"},
    **{"T": "JPY", "HK": "HKD", "SS": "CNY", "SZ": "CNY", "KS": "KRW", "TW": "TWD", "SI": "SGD"},
    **{"NS": "INR", "BO": "INR", "AX": "AUD", "NZ": "NZD", "TO": "CAD", "V": "CAD", "SA": "BRL"},
    **{"MX": "MXN", "JO": "ZAR", "ME": "RUB"},
}


class Symbol(NamedTuple):
    name: str  # canonical: GBPUSD, BTC-USD, BTCUSDT, AAPL, ^GSPC
    kind: Kind
    base: str  # what a pair buys; empty for anything but a pair
    quote: str  # the currency of the prices; USD where nothing says otherwise
    yahoo: str


def identify(text: str) -> Symbol:
    """The instrument that `text` names. Identifying its canonical name gives the same again."""
    name = re.sub(r"^[A-Z_]+:(?=.)|^#", "", text.strip().upper())  # as in OANDA:GBPUSD
    if re.fullmatch(f"({CURRENCIES})=X", name):
        name = "USD" + name  # Yahoo leaves the dollar out
    for kind, pattern in PAIRS:
        if match := re.fullmatch(pattern + BROKER_SUFFIX, name):
            return _pair(kind, match[1].replace("XBT", "BTC"), match[2])
    if match := re.fullmatch("([A-Z]{3})([A-Z]{3})=X", name):
        return Symbol(name, "fx", match[1], match[2], name)
    root = re.split("[._]", name)[0]  # as in US500.cash
    for ticker, (currency, *others) in INDICES.items():
        if root in others or (root == ticker and "^" in root):
            return Symbol(root, "index", "", currency, ticker)
    if re.fullmatch(r"\^[A-Z0-9.-]+", name):
        return Symbol(name, "index", "", "USD", name)
    if re.fullmatch(r"[A-Z0-9]+=F", name):
        return Symbol(name, "future", "", "USD", name)
    return _stock(name)


def _pair(kind: Kind, base: str, quote: str) -> Symbol:
    if kind != "crypto":
        return Symbol(base + quote, kind, base, quote, f"{base}{quote}=X")
    ticker = f"{base}-{quote}"
    return Symbol(
        base + quote if quote in STABLECOINS.split("|") else ticker, kind, base, quote, ticker
    )


def _stock(name: str) -> Symbol:
    ticker, _, exchange = name.rpartition(".")
    if exchange in EXCHANGES and re.fullmatch("[A-Z0-9&-]{1,12}", ticker):
        return Symbol(name, "stock", "", EXCHANGES[exchange], name)
    if match := re.fullmatch(r"([A-Z]{1,5})(?:[-./]([ABC]))?(?:\.US)?", name):
        ticker = "-".join(filter(None, match.groups()))
        return Symbol(ticker, "stock", "", "USD", ticker)
    return Symbol(name, "unknown", "", "USD", name)
