"""What vendors call each column, in the languages in which they export."""

# ruff: noqa: RUF001 (the names are in many alphabets)

import re
import unicodedata

PRICES = ("open", "high", "low", "close")
SIDES = ("bid", "mid", "ask")

# Within a role, an earlier name beats a later one.
SPELLINGS = {
    "time": """
        date, day, tradedate, tradingday, datum, data, fecha, tarih, tanggal, ngày,
        päivämäärä, dato, дата, 日付, 日付け, 日期, 交易日期, 날짜, 일자, dtyyyymmdd, dtyymmdd,
        yyyymmdd, datetime, timestamp, time, opentime, timeopen, starttime, start, begin,
        opendate, bartime, timeperiodstart, windowstart, tsevent, candlebegintime, unix,
        unixtime, unixtimestamp, snapshottime, epoch, ts, t, dt, mts, zeit, uhrzeit,
        heure, hora, ora, czas, tijd, saat, время, 時間, 时间, 日時, 時刻, 시간, hour, ticks""",
    "close time": """
        closetime, closingtime, timeclose, endtime, endingtime, timeend, barendtime, barendingtime,
        closetimestamp, endtimestamp, closedate, enddate""",
    "open": """
        open, opening, o, first, eröffnung, eröffn, erster, eröffnungskurs, ouverture, ouv,
        apertura, abertura, otwarcie, açılış, pembukaan, mở, öppen, öppning, openen, откр,
        открытие, 始値, 开盘, 开盘价, 開盤, 開盤價, 開市, 시가""",
    "high": """
        high, highest, h, max, maximum, hoch, höchst, tageshoch, haut, plushaut, máximo,
        máxima, massimo, najwyższy, maks, yüksek, tertinggi, cao, högst, högsta, hoog, макс,
        максимум, 高値, 高, 最高, 最高价, 最高價, 고가""",
    "low": """
        low, lowest, l, min, minimum, tief, tiefst, tagestief, bas, plusbas, mínimo, mínima,
        najniższy, düşük, terendah, thấp, lägst, lägsta, laag, мин, минимум, 安値, 低, 最低,
        最低价, 最低價, 저가""",
    "close": """
        close, closing, c, closelast, schluss, schlusskurs, clôture, clot, fermeture, cierre,
        fechamento, chiusura, zamknięcie, kapanış, slot, закрытие, закр, 終値, 收盘, 收盘价,
        收盤, 收盤價, 收市, 종가, last, latest, zuletzt, letzter, dernier, último, ostatnio,
        şimdi, terakhir, lầncuối, senaste, laatste, settle, price, kurs, цена""",
    "volume": """
        volume, vol, v, tickvol, tickvolume, tickqty, totalvolume, realvolume, basevolume,
        volumefrom, volumen, wolumen, wol, hacim, hac, объём, 出来高, 成交量, 交易量, 거래량""",
    "spread": "spread",
    "symbol": "symbol, ticker, pair, instrument, tscode",
    "signal": "signal, signals, direction, action, call, prediction",
}


def fold(name: str) -> str:
    """A header without case, accents, punctuation or spaces."""
    plain = unicodedata.normalize("NFKD", name.casefold().replace("\u0131", "i"))
    return "".join(filter(str.isalnum, plain))


NAMES = {role: [fold(name) for name in names.split(",")] for role, names in SPELLINGS.items()}
RANKS = {name: (role, rank) for role, names in NAMES.items() for rank, name in enumerate(names)}


def unnumbered(header: str) -> str:
    return re.sub(r"^\d+[a-z]?\. ", "", header)  # 1. open


def meaning(header: str) -> tuple[str, int]:
    """A header's role, and its rank among that role's names. The role is empty if unknown."""
    bare = fold(re.sub(r"[(\[].*?[)\]]", "", unnumbered(header)))  # Open (USD)
    trimmed = re.sub("^(gmt|utc|local|px)|(gmt|utc|ms|px)$|price", "", bare)
    for name in (fold(header), bare, trimmed):
        if name in RANKS:
            return RANKS[name]
    return ("volume", len(RANKS)) if re.search("^volume|volume$", bare) else ("", 0)


def is_known(header: str, role: str = "") -> bool:
    found = meaning(header)[0]
    return found == role if role else bool(found)
