"""Files as vendors write them give the bars that went in."""

import json
from datetime import UTC, datetime, timedelta

import pytest

from tdsignal.errors import DataError
from tests.market.made import (
    HEADER,
    PRICES,
    assert_same,
    counts,
    daily,
    lines,
    load,
    rows,
    stamped,
    write,
)

HOUR = timedelta(hours=1)
HOURLY = {
    "MetaTrader 5": (
        "<DATE>\t<TIME>\t<OPEN>\t<HIGH>\t<LOW>\t<CLOSE>\t<TICKVOL>\t<VOL>\t<SPREAD>",
        "{t:%Y.%m.%d\t%H:%M:%S}\t{o}\t{h}\t{l}\t{c}\t{v}\t0\t7",
    ),
    "MetaTrader 4": ("", "{t:%Y.%m.%d,%H:%M}" + PRICES + ",{v}"),
    "NinjaTrader": ("", "{t:%Y%m%d %H%M%S};{o};{h};{l};{c};{v}"),
    "MetaStock": ("", "EURUSD,{t:%Y%m%d,%H%M%S}" + PRICES + ",{v}"),
    "Forex Tester": (
        "<TICKER>,<DTYYYYMMDD>,<TIME>,<OPEN>,<HIGH>,<LOW>,<CLOSE>,<VOL>",
        "EURUSD,{t:%Y%m%d},{t.hour}00" + PRICES + ",{v}",
    ),
    "Finam": (
        "<TICKER>;<PER>;<DATE>;<TIME>;<OPEN>;<HIGH>;<LOW>;<CLOSE>;<VOL>",
        "SBER;60;{t:%y%m%d;%H%M%S};{o};{h};{l};{c};{v}",
    ),
    "Sierra Chart, with a study": (
        "Date, Time, Open, High, Low, Last, Volume, VWAP, High, Low, Open, High, Low, Close",
        "{t.year}/{t.month}/{t.day}, {t:%H:%M:%S.%f}, {o}, {h}, {l}, {c}, {v}, 1, 2, 1, 1, 2, 1, 2",
    ),
    "TradeStation": (
        '"Date","Time","Open","High","Low","Close","Up","Down"',
        "{t:%m/%d/%Y,%H:%M}" + PRICES + ",5,6",
    ),
    "Interactive Brokers": (
        HEADER,
        stamped(lambda b: f"{b.t + 9 * HOUR:%Y%m%d  %H:%M:%S} Asia/Tokyo"),
    ),
    "a 12-hour clock": (
        "OpenTime,Open,High,Low,Close,TickVolume",
        "{t:%d/%m/%Y %I:%M:%S %p}" + PRICES + ",{v}",
    ),
    "Dukascopy": (
        "Local time,Open,High,Low,Close",
        stamped(lambda b: f"{b.t - 5 * HOUR:%d.%m.%Y %H:%M:%S}.000 GMT-0500"),
    ),
    "JForex": (
        "Time (EET),Open,High,Low,Close ",
        stamped(lambda b: f"{b.t + 2 * HOUR:%Y.%m.%d %H:%M:%S}"),
    ),
    "Polygon": (
        "ticker,volume,open,close,high,low,window_start,transactions",
        "AAPL,{v},{o},{c},{h},{l},{unix}000000000,12",
    ),
    "Databento": (
        "ts_event,rtype,publisher_id,instrument_id,open,high,low,close,volume,symbol",
        "{t:%Y-%m-%dT%H:%M:%S}.000000000Z,34,1,206323" + PRICES + ",{v},ESH2",
    ),
    "Coinbase": ("time,low,high,open,close,volume", "{unix},{l},{h},{o},{c},{v}"),
    "Coinbase, no header": ("", "{unix},{l},{h},{o},{c},{v}"),
    "KuCoin, no header": ("", "{unix},{o},{c},{h},{l},{v},9"),
    "Gate, no header": ("", "{unix},{v},{c},{h},{l},{o}"),
    "Binance, no header": ("", "{unix}000000" + PRICES + ",{v},{unix}999999,5,6,7,8,0"),
    "Bybit": (
        "startTime,openPrice,highPrice,lowPrice,closePrice,volume,turnover",
        "{unix}000" + PRICES + ",{v},8",
    ),
    "CoinAPI": (
        "time_period_start,time_period_end,price_open,price_high,price_low,price_close",
        "{t:%Y-%m-%dT%H:%M:%S}.0000000Z,{t:%Y-%m-%dT%H}:59:59.0000000Z" + PRICES,
    ),
    "CryptoDataDownload": (
        "https://example.com\nDate,Symbol,Open,High,Low,Close,Volume BTC",
        "{t:%Y-%m-%d %I-%p},BTCUSD" + PRICES + ",{v}",
    ),
    "Unix times that a spreadsheet spoilt": (
        "unix," + HEADER,
        "{unix:.2E},{t:%Y-%m-%d %H:%M}" + PRICES,
    ),
    "Unix times in two units": (HEADER, stamped(lambda b: b.unix * (1000 if b.v > 130 else 1))),
    "closing times": ("close_" + HEADER, stamped(lambda b: f"{b.unix + 3599}999")),
    "OANDA": ("time,volume,mid_o,mid_h,mid_l,mid_c", "{t:%Y-%m-%d %H:%M:%S}+00:00,{v}" + PRICES),
    "Hyperliquid": ("T,t,o,h,l,c", "{unix}999,{unix}000" + PRICES),
    "Rithmic": ("Bar Ending Time,Open,High,Low,Close", stamped(lambda b: b.t + HOUR)),
    "a date and a closing time": (
        "Date,End Time,Open,High,Low,Close",
        stamped(lambda b: f"{b.t + HOUR:%Y-%m-%d,%H:%M}"),
    ),
    "an offset in the header": ("Time UTC+8,O,H,L,C", stamped(lambda b: b.t + 8 * HOUR)),
    "a zone in the clock's header": (
        "Date,Time (JST),O,H,L,C",
        stamped(lambda b: f"{b.t + 9 * HOUR:%Y-%m-%d,%H:%M}"),
    ),
    "local time beside UTC": ("time,timeUTC,o,h,l,c", stamped(lambda b: f"{b.t + HOUR},{b.t}")),
    "asks before bids": (
        "Date," + ",".join(f"{p} ({s})" for s in ("Ask", "Bid") for p in HEADER.split(",")[1:]),
        "{t},2,2,2,2" + PRICES,
    ),
    "a patchy Last": (
        "Date,Open,High,Low,Last,Settle",
        lambda b: f"{b.t},{b.o},{b.h},{b.l},{b.o if b.v % 2 else ''},{b.c}",
    ),
    "row labels like days": (",0,1,2,3,4", "20{v},{unix}000" + PRICES),
    "Finnish": (HEADER, "{t.day}.{t.month}.{t.year} {t.hour}.00" + PRICES),
    "Czech": (HEADER, "{t.day}. {t.month}. {t.year} {t.hour}:00" + PRICES),
    "Korean": (
        HEADER,
        stamped(lambda b: f"{b.t:%Y-%m-%d} {'오전' if b.t.hour < 12 else '오후'} {b.t:%I:%M}"),
    ),
    "Go": (HEADER, "{t} +0000 UTC" + PRICES),
    "pandas": (",open,high,low,close", "{t}" + PRICES),
    "pandas, numbered": (",0,1,2,3,4,5", "{v},{unix}000" + PRICES + ",{v}"),
    "compact": (HEADER, "{t:%Y%m%d%H%M}" + PRICES),
    "compact, with seconds": (HEADER, "{t:%Y%m%d%H%M%S}" + PRICES),
    "spaces": (
        "Date        Time   Open  High  Low  Close",
        "{t:%Y-%m-%d  %H:%M}  {o}  {h} {l} {c}",
    ),
    "spaces, one stamp": ("time open high low close", "{t:%Y-%m-%d %H:%M} {o} {h} {l} {c}"),
    "Markdown": (
        "| time | open | high | low | close |\n|---|---|---|---|---|",
        "| {t} | {o} | {h} | {l} | {c} |",
    ),
    "month names": (HEADER, '"{t:%b %d, %Y %I:%M %p}"' + PRICES),
    "spreadsheet days": (HEADER, stamped(lambda b: f"{b.unix / 86400 + 25569:.5f}")),
    "a midnight and a time": ("date," + HEADER, "{t:%Y-%m-%d 00:00:00,%H:%M}" + PRICES),
    "midnight as a bare date": (
        HEADER,
        stamped(lambda b: f"{b.t:%d/%m/%Y %H:%M}".removesuffix(" 00:00")),
    ),
}
DAILY = {
    "Alpha Vantage": (
        "date,1. open,2. high,3. low,4. close,5. volume",
        "{t:%Y-%m-%d}" + PRICES + ",{v}",
    ),
    "Tiingo": (
        "date,close,high,low,open,volume,adjClose,adjHigh,adjLow,adjOpen,divCash,splitFactor",
        "{t:%Y-%m-%d}T00:00:00.000Z,{c},{h},{l},{o},{v},1,2,1,1,0.0,1.0",
    ),
    "Bloomberg": ("Dates,PX_OPEN,PX_HIGH,PX_LOW,PX_LAST", "{t.month}/{t.day}/{t:%y}" + PRICES),
    "quantmod": ('"IBM.Open" "IBM.High" "IBM.Low" "IBM.Close"', '"{t:%Y-%m-%d}" {o} {h} {l} {c}'),
    "NSE": (
        "Date ,Prev Close ,Open ,High ,Low ,Last ,Close ,52W H ",
        "{t:%d-%b-%Y},1,{o},{h},{l},{o},{c},9",
    ),
    "Google Finance": (HEADER, "{t.day}-{t:%b-%y}" + PRICES),
    "Google Sheets": (HEADER, "{t:%m/%d/%Y} 16:00:00" + PRICES),
    "Nasdaq": (
        "Date, Close/Last, Volume, Open, High, Low",
        "{t:%m/%d/%Y}, ${c}, {v}, ${o}, ${h}, ${l}",
    ),
    "futures": (
        "Date,Open,High,Low,Settle,Open Interest,Change %",
        "{t:%A %B} {t.day} {t.year}" + PRICES + ",123456,0.1%",
    ),
    "yfinance": (
        "Price,Close,High,Low,Open,Volume\nTicker,7203.T,7203.T,7203.T,7203.T,7203.T\nDate,,,,,",
        "{t:%Y-%m-%d} 00:00:00+09:00,{c},{h},{l},{o},{v}",
    ),
    "yfinance, by ticker": (
        "Ticker,AAPL,AAPL,AAPL,AAPL\nPrice,Open,High,Low,Close\nDate,,,,",
        "{t:%Y-%m-%d}" + PRICES,
    ),
    "NinjaTrader": ("", "{t:%Y%m%d};{o};{h};{l};{c};{v}"),
    "day first, compact": (HEADER, "{t:%d%m%Y}" + PRICES),
    "day first, two-digit year": (HEADER, "{t:%d/%m/%y}" + PRICES),
    "spreadsheet days": (HEADER, stamped(lambda b: b.unix // 86400 + 25569)),
    "New York's 17:00": (
        HEADER,
        stamped(lambda b: b.unix - 7200 - 3600 * (b.t > datetime(2022, 3, 13))),
    ),
    "Tokyo's midnight": (HEADER, stamped(lambda b: b.unix - 9 * 3600)),
    "New York's 09:30": (HEADER, stamped(lambda b: b.unix + 52200)),
}
# Investing.com: the header, a date, the decimal mark, and the code page that Excel would save in.
INVESTING = {
    "de": ("Datum,Zuletzt,Eröffn.,Hoch,Tief,Vol.,+/- %", "D.M.Y", ",", "cp1252"),
    "fr": ("Date,Dernier,Ouv.,Plus Haut,Plus Bas,Vol.,Variation %", "D/M/Y", ",", "cp1252"),
    "es": ("Fecha,Último,Apertura,Máximo,Mínimo,Vol.,% var.", "D.M.Y", ",", "cp1252"),
    "pt": ("Data,Último,Abertura,Máxima,Mínima,Vol.,Var%", "D.M.Y", ",", "cp1252"),
    "it": ("Data,Ultimo,Apertura,Massimo,Minimo,Vol.,Var. %", "D.M.Y", ",", "cp1252"),
    "pl": ("Data,Ostatnio,Otwarcie,Max.,Min.,Wol.,Zmiana%", "D.M.Y", ",", "cp1250"),
    "ru": ("Дата,Цена,Откр.,Макс.,Мин.,Объём,Изм. %", "D.M.Y", ",", "cp1251"),
    "tr": ("Tarih,Şimdi,Aç\u0131l\u0131ş,Yüksek,Düşük,Hac.,Fark %", "D.M.Y", ",", "cp1254"),
    "ja": ("日付け,終値,始値,高値,安値,出来高,変化率 %", "Y年M月D日", ".", "cp932"),
    "zh": ("日期,收盘,开盘,高,低,交易量,涨跌幅", "Y-M-D", ".", "gb18030"),
    "ko": ("날짜,종가,시가,고가,저가,거래량,변동 %", "Y- M- D", ".", "cp949"),
}


@pytest.mark.parametrize("newest_first", [False, True])
@pytest.mark.parametrize(
    ("bars", "header", "form"),
    [
        pytest.param(bars, *layout, id=name)
        for bars, layouts in ((rows(), HOURLY), (daily(), DAILY))
        for name, layout in layouts.items()
    ],
)
def test_layouts(bars, header, form, newest_first):
    body = lines(bars[::-1] if newest_first else bars, form)
    assert_same(load([header, *body] if header else body), bars)


@pytest.mark.parametrize("legacy", [False, True])
@pytest.mark.parametrize("language", INVESTING)
def test_languages_and_code_pages(language, legacy):
    header, date, mark, code_page = INVESTING[language]
    bars = daily(price=5800, digits=2)
    marks = str.maketrans(",.", ".," if mark == "," else ",.")

    def line(b):
        numbers = [*(f"{p:,.2f}" for p in (b.c, b.o, b.h, b.l)), "1.5M", "0.12%"]
        spelt = date.translate({ord(part): f"{b.t:%{code}}" for part, code in ("YY", "Mm", "Dd")})
        return ",".join(f'"{cell}"' for cell in (spelt, *(n.translate(marks) for n in numbers)))

    read = load(
        write([header, *lines(bars[::-1], line)], encoding=code_page if legacy else "utf-8")
    )
    assert_same(read, bars)
    assert set(read.volume) == {1.5e6}


@pytest.mark.parametrize(
    "months",
    ["févr. mars avr. mai", "Februar März April Mai", "фев март апр мая", "lut mar kwi maj"],
)
def test_month_names(months):
    names = dict(enumerate(months.split(), 2))
    assert_same(
        load(lines(daily(), stamped(lambda b: f"{b.t.day} {names[b.t.month]} 2022"))), daily()
    )


def as_object(b):
    return {"o": b.o, "h": b.h, "l": b.l, "c": b.c}


@pytest.mark.parametrize(
    "document",
    [
        lambda bars: [[b.unix * 1000, b.o, b.h, b.l, b.c, b.v] for b in bars],
        lambda bars: {"ticker": "X", "results": [as_object(b) | {"t": b.unix} for b in bars]},
        lambda bars: {"candles": [{"time": f"{b.t}Z", "mid": as_object(b)} for b in bars]},
        lambda bars: {"Meta": {"1. Info": "x"}, "Series": {str(b.t): as_object(b) for b in bars}},
        lambda bars: {key: {f"{b.unix}000": as_object(b)[key] for b in bars} for key in "ohlc"},
        lambda bars: {
            "columns": list("ohlc"),
            "index": [str(b.t) for b in bars],
            "data": [[b.o, b.h, b.l, b.c] for b in bars],
        },
        lambda bars: (
            {"s": "ok", "t": [b.unix for b in bars]}
            | {key: [as_object(b)[key] for b in bars] for key in "ohlc"}
        ),
    ],
)
def test_json(document):
    assert_same(load(json.dumps(document(rows()), indent=1)), rows())


def test_json_lines():
    assert_same(load([json.dumps(as_object(b) | {"t": b.unix}) for b in rows()]), rows())


def test_metatraders_spread_is_in_points_and_its_volume_is_the_ticks():
    header, form = HOURLY["MetaTrader 5"]
    bars = load(write([header, *lines(rows(), form)], encoding="utf-16"))
    assert set(bars.spread) == {0.00007}
    assert bars.volume[0] == 100


def test_bid_and_ask_give_bid_bars_with_their_spread():
    text = [
        "date,bidopen,bidclose,bidhigh,bidlow,askopen,askclose,askhigh,asklow",
        "2022-01-03 10:00,1.1000,1.1010,1.1020,1.0990,1.1002,1.1013,1.1022,1.0992",
        "2022-01-03 11:00,1.1010,1.1000,1.1020,1.0990,1.1013,1.1001,1.1022,1.0992",
    ]
    bid, ask = load(text), load(text, price_side="ask")
    assert (bid.price_side, *bid.close, *bid.spread) == ("bid", 1.101, 1.1, 0.0002, 0.0003)
    assert (ask.price_side, *ask.close) == ("ask", 1.1013, 1.1001)


def test_prices_in_two_currencies_go_by_the_symbol():
    names = [f"{name} ({money})" for money in ("CNY", "USD") for name in HEADER.split(",")[1:]]
    text = [",".join(["time", *names]), *lines(rows(), "{t},9,9,9,9" + PRICES)]
    assert_same(load(text, symbol="BTC-USD"), rows())
    with pytest.raises(DataError, match="several sets of prices"):
        load(text)


def test_metatraders_unix_times_are_on_its_servers_clock():
    week = [bar for bar in rows(600, "2022-01-03") if bar.t.weekday() < 5]
    text = [HEADER, *lines(week, "{unix}" + PRICES)]
    assert "clock" in counts(load(text))
    assert load(text, tz="NY+7").time[0].item() == datetime(2022, 1, 2, 22)
    assert_same(load([HEADER, *lines(rows(600), "{unix}" + PRICES)], tz="NY+7"), rows(600))


@pytest.mark.parametrize(
    ("header", "stamp", "tz"),
    [
        ("close_time", lambda b: (b.unix + 86400) * 1000 - 1, "UTC"),
        ("end_time", lambda b: b.t + 24 * HOUR, "UTC"),
        ("Close Date", lambda b: b.t.date(), "UTC"),
        ("time", lambda b: b.unix - 9 * 3600, "Asia/Tokyo"),
    ],
)
def test_daily_bars_keep_their_date_however_they_are_stamped(header, stamp, tz):
    assert_same(load([f"{header},o,h,l,c", *lines(daily(), stamped(stamp))], tz=tz), daily())


def test_a_week_from_sunday_to_thursday_is_not_moved():
    text = [HEADER, *lines(daily(), stamped(lambda b: f"{b.t - 24 * HOUR:%Y-%m-%d}T15:00+03:00"))]
    assert load(text).time[0].item() == datetime(2022, 2, 13)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (["Time (IST),o,h,l,c", *lines(rows(), "{t}" + PRICES)], "Give it as --tz"),
        ([HEADER, *lines(daily(), "{t},150'04,151'15,150'00,151'00")], "not a price"),
    ],
)
def test_what_would_be_misread_is_refused(text, message):
    with pytest.raises(DataError, match=message):
        load(text)


def test_hours_from_half_past_are_joined_whole():
    bars = load([HEADER, *lines(rows(8, "2022-03-11 12:30"))], tf="4h")
    assert bars.time.tolist() == [datetime(2022, 3, 11, hour, 30) for hour in (12, 16)]


@pytest.mark.parametrize(
    ("stamp", "kind"),
    [
        (lambda b: b.t.replace(year=2565), "years"),
        (lambda b: f"{b.t:%Y-%m-%d %H}:59:58", "seconds"),
    ],
)
def test_odd_stamps_are_doubted(stamp, kind):
    assert kind in counts(load([HEADER, *lines(rows(), stamped(stamp))]))


def test_a_frozen_feed_is_doubted():
    assert counts(load([HEADER, *lines(rows(120), "{t},1.5,1.6,1.4,1.55")]))["frozen"] == 1


def test_real_exports(shared):
    expected = json.loads((shared / "exports" / "expected.json").read_text("utf-8"))
    for name, about in expected.items():
        bars = load(shared / "exports" / name)
        fillers = counts(bars).get("fillers", 0)
        assert len(bars) + fillers == about["data_rows"], name
        widened = about.get("rows_with_open_or_close_outside_high_low", 0)
        assert counts(bars).get("widened", 0) == widened, name
        for row, bar in [(0, about["oldest"]), (-1, about["newest"])][bool(fillers) :]:
            time = datetime.fromisoformat(bar["time"])
            time = time.astimezone(UTC).replace(tzinfo=None) if time.tzinfo else time
            assert bars.time[row].item() == (
                time if bars.intraday else time.replace(hour=0, minute=0)
            )
            read = [bars.open[row], bars.high[row], bars.low[row], bars.close[row]]
            prices = [bar[key] for key in ("open", "high", "low", "close")]
            assert read == pytest.approx([prices[0], max(prices), min(prices), prices[3]], 1e-12)
