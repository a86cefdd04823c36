"""The one declaration of each setting: its name, default, group, kind and meaning."""

from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Literal

from tdsignal.settings.values import (
    CURRENCY,
    DISTANCE,
    HOURS,
    LAYERS,
    LEVEL,
    MOMENT,
    PATH,
    SWITCH,
    TEXT,
    TIMEFRAME,
    Distance,
    Hours,
    Kind,
    choice,
    distance,
    number,
    whole,
)

BARS, LEARNER, FAMILY = "bars", "learner", "TD family"
ORDERS, SIZE, COSTS, ACCOUNT = "orders", "size", "costs", "account"

FRACTION = number(0, 1)
POSITIVE = number(0, above=True)
VOTE = number(0, 100)
BAR_COUNT = whole(1, 100_000_000)
SCHEDULE = choice("constant", "decay", "adaptive")
SPREAD = distance("pips (1.5), percent (0.02%), ATRs (0.05atr) or the word file", word="file")
OFFSET = distance("pips (10, -10), percent (0.1%) or ATRs (0.5atr)", signed=True)
SWAP = distance("pips a night (-0.3) or a yearly percentage (-2%)", signed=True, atr=False)
BY_INSTRUMENT = "the instrument's"


@dataclass(frozen=True)
class Spec:
    group: str
    kind: Kind
    default: Any
    help: str
    unset: str  # what a default of None stands for


def _setting(group: str, kind: Kind, default: Any, help: str, unset: str = "none") -> Any:
    return field(default=default, metadata={"spec": Spec(group, kind, default, help, unset)})


# fmt: off
@dataclass(frozen=True)
class Settings:
    """One configuration, in canonical values. Build it with `resolve`."""

    symbol: str | None = _setting(
        BARS, TEXT, None, "The instrument: GBPUSD, BTC-USD, AAPL, ^GSPC.", "from the file")
    tf: str | None = _setting(
        BARS, TIMEFRAME, None, "Timeframe. Finer bars are resampled to it.", "the file's, else 1h")
    data: Path | None = _setting(BARS, PATH, None, "A file of bars.")
    data_dir: Path | None = _setting(
        BARS, PATH, None, "A folder of files named like GBPUSD_1h.csv.", "data/, if there is one")
    sample: bool = _setting(BARS, SWITCH, False, "Use the bundled bars: EURUSD hourly, 2017.")
    start: str | None = _setting(BARS, MOMENT, None, "First bar traded, in UTC.", "the first bar")
    end: str | None = _setting(BARS, MOMENT, None, "Last bar traded, inclusive.", "the last bar")
    learn_from: str | None = _setting(
        BARS, MOMENT, None, "Bars from here to start are learnt from but not traded.",
        "the first bar")
    tz: str = _setting(
        BARS, TEXT, "UTC",
        "Zone of stamps that carry none: Europe/London, UTC+2, or NY+7 for most MetaTrader "
        "servers.")
    price_side: str | None = _setting(
        BARS, choice("bid", "mid", "ask"), None, "Which quote the bars show.",
        "the source's, else bid")
    columns: str | None = _setting(
        BARS, TEXT, None, "Headers that are not recognised: time=When,close=Settle.")
    date_order: str | None = _setting(
        BARS, choice("dmy", "mdy", "ymd"), None, "Settles dates such as 01/02/03.", "inferred")
    decimal: str | None = _setting(
        BARS, choice("point", "comma", **{".": "point", ",": "comma"}), None,
        "Settles numbers such as 1,234.", "inferred")

    preset: str = _setting(
        LEARNER, choice("default", "article"), "default",
        "The default learner, or the article's listing with its own defaults.")
    seed: int = _setting(
        LEARNER, whole(0, 2**31 - 1), 0, "Seeds the first weights and the exploration draws.")
    scale: int = _setting(LEARNER, whole(2, 10_000), 5, "Bars in the trend, the grid's column.")
    flat_band: float = _setting(
        LEARNER, number(0, 10), 0.2, "A move within this many volatilities is flat.")
    markov: str = _setting(
        LEARNER,
        choice("expected", "weighted", "off", false="off", no="off", on="weighted",
               true="weighted", yes="weighted"),
        "expected",
        "Bootstrap from all next states by their odds, from the one seen times its odds, "
        "or from the one seen.")
    markov_window: int | None = _setting(
        LEARNER, BAR_COUNT, None, "Bars that the Markov matrix remembers.", "all")
    policy: str = _setting(
        LEARNER, choice("on", "off", true="on", yes="on", false="off", no="off"), "on",
        "on is SARSA, off is Q-learning.")
    alpha: float = _setting(
        LEARNER, number(0, 1, above=True), 0.0005, "Smallest step of the Q_V and Q_SA updates.")
    gamma: float = _setting(LEARNER, FRACTION, 0.5, "Discount on each later bar's reward.")
    epsilon: float = _setting(
        LEARNER, FRACTION, 0.1, "Share of SARSA's next positions drawn at random. Places no order.")
    caution: float = _setting(
        LEARNER, number(0, 100), 0.4, "Standard errors by which a position must beat its cost.")
    learning_rate: float = _setting(
        LEARNER, number(0, 1000, above=True), 0.05, "Step size of the network.")

    method: str = _setting(
        FAMILY, choice("td0", "nstep", "lambda", "mc", "dp"), "td0", "How Q_V and Q_SA learn.")
    n_steps: int = _setting(FAMILY, whole(1, 256), 3, "Rewards in an nstep target.")
    trace_decay: float = _setting(
        FAMILY, FRACTION, 0.5, "Lambda, for the lambda method and the advantage label.")
    episode_bars: int = _setting(FAMILY, whole(1, 10_000), 24, "Bars in a Monte Carlo episode.")
    head: str = _setting(
        FAMILY, choice("network", "table"), "network", "Act on the network, or on Q_SA directly.")
    label: str = _setting(
        FAMILY, choice("critic", "direction", "advantage"), "critic",
        "What the network learns: the critic's choice, the next bar's class, or the TD error.")
    hidden: str = _setting(FAMILY, LAYERS, "9", "Hidden units: 9, 32, or 16x8 for two layers.")
    activation: str = _setting(
        FAMILY, choice("sigmoid", "tanh", "relu"), "sigmoid", "The hidden units' activation.")
    alpha_schedule: str = _setting(
        FAMILY, SCHEDULE, "adaptive",
        "Step by alpha always, by a plain mean until that falls to alpha, or by a mean that "
        "restarts when the market changes.")
    epsilon_schedule: str = _setting(FAMILY, SCHEDULE, "constant", "How epsilon changes in time.")
    learning_rate_schedule: str = _setting(
        FAMILY, SCHEDULE, "constant", "How learning_rate changes in time.")

    signals: Path | None = _setting(
        ORDERS, PATH, None, "A file of time,signal (1, 0, -1) that replaces the learner.")
    threshold_open: float = _setting(ORDERS, VOTE, 10.0, "Vote that opens a position.")
    threshold_close: float = _setting(ORDERS, VOTE, 10.0, "Opposite vote that closes one.")
    on_hold: str = _setting(
        ORDERS, choice("keep", "close"), "keep", "What a hold does to an open position.")
    direction: str = _setting(
        ORDERS, choice("both", "long", "short"), "both", "The sides that may be opened.")
    trade_hours: Hours | None = _setting(
        ORDERS, HOURS, None, "When positions may open, in UTC: 8-17.", "always")
    delay_bars: int = _setting(
        ORDERS, whole(0, 1_000_000), 0, "Act on each vote this many bars later.")
    entry_offset: Distance = _setting(
        ORDERS, OFFSET, Distance(0.0),
        "Above 0, a limit order that far on the better side; below 0, a stop order.")
    expiration: int = _setting(ORDERS, BAR_COUNT, 4, "Bars that a pending order lives.")
    stop_loss: Distance | None = _setting(ORDERS, LEVEL, None, "Stop, from the fill.")
    take_profit: Distance | None = _setting(ORDERS, LEVEL, None, "Target, from the fill.")
    trailing_stop: Distance | None = _setting(ORDERS, LEVEL, None, "Stop that follows the close.")
    max_bars: int | None = _setting(ORDERS, BAR_COUNT, None, "Close after this many bars.")

    notional_pct: float | None = _setting(
        SIZE, number(0, above=True, suffix="%"), 100.0, "Position value, in percent of equity.")
    lots: float | None = _setting(SIZE, POSITIVE, None, "A fixed size, in lots.")
    margin_pct: float | None = _setting(
        SIZE, number(0, 100, above=True, suffix="%"), None, "Margin, in percent of free margin.")
    risk_pct: float | None = _setting(
        SIZE, number(0, 100, above=True, suffix="%"), None,
        "Loss at the stop, in percent of balance.")

    spread: Distance | Literal["file"] | None = _setting(
        COSTS, SPREAD, None, "Ask minus bid; file uses the bars' own column.", BY_INSTRUMENT)
    min_spread: float | None = _setting(
        COSTS, number(0), None, "Pips that a spread in percent never falls below.", BY_INSTRUMENT)
    rollover_spread: float | None = _setting(
        COSTS, number(1, 1000), None, "Times the spread, from 17:00 to 19:00 New York.",
        BY_INSTRUMENT)
    slippage: Distance | None = _setting(
        COSTS, DISTANCE, None, "Worsens each market and stop fill.", BY_INSTRUMENT)
    commission: float | None = _setting(
        COSTS, number(0), None, "Money per lot, on each side.", BY_INSTRUMENT)
    fee_pct: float | None = _setting(
        COSTS, number(0, 50, suffix="%"), None, "Percent of the position's value, on each side.",
        BY_INSTRUMENT)
    swap_long: Distance | None = _setting(
        COSTS, SWAP, None, "Paid to a long: pips a night, or yearly percent. Negative is a cost.",
        BY_INSTRUMENT)
    swap_short: Distance | None = _setting(
        COSTS, SWAP, None, "The same for a short.", BY_INSTRUMENT)

    deposit: float = _setting(ACCOUNT, POSITIVE, 10_000.0, "Opening balance.")
    account_currency: str | None = _setting(
        ACCOUNT, CURRENCY, None, "Currency of the deposit and profits.",
        "USD, or a cross's quote currency")
    leverage: float | None = _setting(
        ACCOUNT, number(1, 10_000), None, "Position value over margin.", BY_INSTRUMENT)
    stop_out_pct: float = _setting(
        ACCOUNT, number(0, 100, suffix="%"), 50.0,
        "Equity, in percent of margin, at which a position is closed.")
    pip: float | None = _setting(ACCOUNT, POSITIVE, None, "The price of one pip.", BY_INSTRUMENT)
    contract_size: float | None = _setting(
        ACCOUNT, POSITIVE, None, "Units in one lot.", BY_INSTRUMENT)
    lot_step: float | None = _setting(
        ACCOUNT, POSITIVE, None, "Sizes are whole multiples of this.", BY_INSTRUMENT)

    # Values by symbol, which stand in for that instrument's defaults and apply to no other.
    instruments: dict[str, dict[str, Any]] = field(default_factory=dict, hash=False)
# fmt: on


SPECS: dict[str, Spec] = {f.name: f.metadata["spec"] for f in fields(Settings) if f.metadata}


def names_in(*groups: str) -> tuple[str, ...]:
    return tuple(name for name, spec in SPECS.items() if spec.group in groups)


# What `instruments` may hold, and what an instrument fills in where it is left unset.
INSTRUMENT_SETTINGS = (
    *(name for name, spec in SPECS.items() if spec.unset == BY_INSTRUMENT),
    "account_currency",
)

PRESETS: dict[str, dict[str, Any]] = {
    "default": {},
    "article": {
        "alpha": 0.1,
        "flat_band": 0.0,
        "markov": "weighted",
        "learning_rate": 0.0004,
        "stop_loss": Distance(50.0),
        "take_profit": Distance(50.0),
        "lots": 0.1,
    },
}
