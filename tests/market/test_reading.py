"""Flaws, ambiguities and containers."""

import gzip
import io
import lzma
import random
import subprocess
import sys
import zipfile
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tdsignal.errors import DataError, SettingsError
from tdsignal.market.reading import files
from tdsignal.market.sources import load_bars
from tests.market.made import (
    HEADER,
    PRICES,
    assert_same,
    clean,
    counts,
    daily,
    lines,
    load,
    rows,
    serious,
    settings,
    stamped,
    write,
)

BODY = lines(rows())


def with_line(number, text):
    """The clean file with this line in place of its own."""
    changed = [HEADER, *BODY]
    changed[number - 1] = text
    return changed


def frame_of(bars):
    names = {"Open": "o", "High": "h", "Low": "l", "Close": "c", "Volume": "v"}
    columns = {name: [getattr(bar, key) for bar in bars] for name, key in names.items()}
    return pd.DataFrame(columns, pd.DatetimeIndex([bar.t for bar in bars], name="Date"))


@pytest.mark.parametrize(
    "text",
    [
        ["Prices", "Exported,2024-01-01", "", HEADER, *BODY],
        ["Prices", "Exported,2024-01-01", "", *BODY],
        [HEADER, "UTC,USD,USD,USD,USD", *BODY, "", "Total,1,2,3,4", "Downloaded on 2024-01-01"],
        [HEADER, *BODY[:9], "", ",,,,", "  ", HEADER, "# a comment", *BODY[9:]],
        [HEADER, *BODY[:9], "2022-03-11T08:30:00Z,null,null,null,null", *BODY[9:]],
        [HEADER + ",note", *BODY[:9], BODY[9] + ',"two\nlines"', *BODY[10:]],
        [HEADER, *(line + "," for line in BODY)],
        [HEADER, *(line + "," * (at % 3) for at, line in enumerate(BODY))],
        [line.replace(",", ";").replace(".", ",") for line in (HEADER, *BODY)],
        [f'"{line}"' for line in (HEADER, *BODY)],
        "\r".join([HEADER, *BODY]),
        "\r\r\n".join([HEADER, *BODY]),
        "\n".join([HEADER, *BODY, "2022-03-14T00:00:00Z,1.3,1."]),
    ],
    ids=range(13),
)
def test_untidy_files_give_the_clean_files_bars(text):
    assert_same(load(text), rows())


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_encodings(encoding):
    assert_same(load(write([HEADER, *BODY], encoding=encoding)), rows())
    assert_same(load(write(BODY, encoding=encoding)), rows())


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("2022-03-11T08:00:00Z,1.3,abc,1.2,1.3", "the high is 'abc'"),
        ("2022-03-11T08:00:00Z,1.3,1.4,1.2,inf", "the close is 'inf'"),
        ("2022-02-30T08:00:00Z,1.3,1.4,1.2,1.3", "'2022-02-30T08:00:00Z' is not a time"),
        ("2022-03-11T25:00:00Z,1.3,1.4,1.2,1.3", "is not a time"),
        (",1.3,1.4,1.2,1.3", "is not a time"),
        ("2022-03-11T08:00:00 XYZ,1.3,1.4,1.2,1.3", "'XYZ' is not a known zone"),
        ("2022-03-11T08:00:00Z,1,3,1.4,1.2,1.3", "6 cells where other rows have 5"),
        ('2022-03-11T08:00:00Z,1.3,1.4,1.2,"1.3', "a quotation mark"),
        ("2022-03-11T08:00:00Z,1.3,1.29,1.31,1.3", "cannot be one bar"),
        ("2022-03-11T08:00:00Z,1.3,1.31,1.29,13", "cannot be one bar"),
        ("2022-03-11T08:00:00Z,1.3,1.31,0,1.3", "a price of 0"),
        ("2022-03-11T02:00:00Z,1.3,1.4,1.2,1.3", "the same time as line 4"),
    ],
)
def test_a_bad_row_is_refused_with_its_line(line, message):
    with pytest.raises(DataError, match=f"line 10: .*{message}"):
        load(with_line(10, line))


def test_lines_are_counted_through_titles_and_blanks_far_into_a_file():
    body = lines(rows(30_000))
    body[29_000] = body[29_000].replace(",", ",x", 1)
    with pytest.raises(DataError, match="line 29005: the open"):
        load(["Title", "", HEADER, *body[:500], "", *body[500:]])


def test_repairs_are_counted():
    text = [
        "time,open,high,low,close,volume",
        "2022-01-03 01:00,100,102,99,101,5",
        "2022-01-03 00:00,100,101,99,101.5,5",
        "2022-01-03 01:00,100,102,99,101,5",
        "2022-01-03 02:00,101,101,101,101,0",
        "2022-01-03 03:00,0,0,0,0,0",
        "2022-01-03 04:00,101,,100,101,5",
        "2022-01-03 05:00,101,101,101,101,3",
    ]
    bars = load(text)
    assert bars.high.tolist() == [101.5, 102, 101]
    repairs = dict.fromkeys(("widened", "duplicates", "fillers", "zeros", "partial", "order"), 1)
    assert repairs.items() <= counts(bars).items()
    assert "partial" in serious(bars)


def test_flat_bars_stay_where_nothing_has_volume():
    text = ["time,open,high,low,close,volume", "2022-01-03,1,1,1,1,0", "2022-01-04,1,2,1,2,0"]
    assert len(load(text)) == 2


def test_columns_under_the_wrong_names_are_not_repaired():
    with pytest.raises(DataError, match="--columns"):
        load(["time,open,close,high,low", *BODY])


def test_negative_prices_are_refused_unless_the_span_leaves_them_out():
    text = with_line(30, "2022-03-12T04:00:00Z,17.7,17.9,-40.3,-37.6")
    with pytest.raises(DataError, match=r"line 30: a price of -40\.3.*--start or --end"):
        load(text, start="2022-03-12")
    assert_same(load(text, end="2022-03-11"), rows()[:28])
    assert_same(load(text, start="2022-03-13"), rows()[29:])


def test_one_late_date_settles_day_and_month():
    bars = rows(13 * 24, start="2022-03-01")
    for form in ("%d/%m/%Y", "%m/%d/%Y"):
        assert_same(load(lines(bars, f"{{t:{form} %H:%M}}" + PRICES)), bars)


def test_ambiguous_dates_need_the_flag():
    bars = daily(8, start="2022-03-01")
    text = lines(bars, "{t:%d/%m/%Y}" + PRICES)
    with pytest.raises(DataError, match=r"could be 2022-03-01 or 2022-01-03.*--date-order dmy"):
        load(text)
    assert_same(load(text, date_order="dmy"), bars)
    assert_same(load(lines(bars, "{t:%d.%m.%Y}" + PRICES)), bars)


@pytest.mark.parametrize("form", ["%y%m%d", "%d/%m/%y", "%m/%d/%y"])
def test_two_digit_years_cross_the_century(form):
    bars = daily(start="1999-12-01")
    assert_same(load([HEADER, *lines(bars, f"{{t:{form}}}" + PRICES)]), bars)


@pytest.mark.parametrize("unit", [1, 1000])
def test_unix_times_cross_1970(unit):
    bars = daily(400, start="1969-06-02")
    assert_same(load([HEADER, *lines(bars, stamped(lambda b: b.unix * unit))]), bars)


def test_an_ambiguous_comma_needs_the_flag():
    text = [
        "date;open;high;low;close",
        *(f"2022-01-0{d};120,401;120,507;120,386;120,438" for d in "34"),
    ]
    with pytest.raises(DataError, match="--decimal comma"):
        load(text)
    assert load(text, decimal="comma").open[0] == 120.401
    assert load(text, decimal="point").open[0] == 120_401


def test_another_column_shows_that_points_mark_thousands():
    text = ["Datum;Eröffnung;Hoch;Tief;Schluss;Änderung"]
    text += ["13.01.2022;998;1.004;995;1.002;0,4%", "14.01.2022;1.002;1.010;1.001;1.008;0,6%"]
    assert load(text).high.tolist() == [1004, 1010]


@pytest.mark.parametrize(
    "spelt", ["1 234,50", "1'234.50", "€1.234,50", "1\u00a0234,5 zł", "USD 1,234.5"]
)
def test_number_formats(spelt):
    assert load([f"2022-01-0{day};" + ";".join([spelt] * 4) for day in "34"]).open[0] == 1234.5


def test_unknown_headers_need_the_columns_setting():
    text = ["When,A,B,K,Fixing", *BODY]
    with pytest.raises(DataError, match=r"no column for open.*'Fixing'.*--columns"):
        load(text)
    assert_same(load(text, columns="time=When, open=a, high=3, low=K, Fixing=close"), rows())
    with pytest.raises(DataError, match="no column 'Z'"):
        load(text, columns="open=Z")
    with pytest.raises(SettingsError, match="time=When"):
        load(text, columns="nonsense")


def test_a_file_of_closes_says_what_it_lacks():
    with pytest.raises(DataError, match="no column for open, high, low"):
        load(["date,close", *lines(daily(), "{t:%Y-%m-%d},{c}")])


def test_several_symbols_need_a_choice():
    one, other = daily(), daily(price=50, seed=1)
    text = ["symbol," + HEADER, *("A," + x for x in lines(one)), *("B," + x for x in lines(other))]
    with pytest.raises(DataError, match="several symbols: A, B"):
        load(text)
    assert_same(load(text, symbol="b"), other)


def test_frames_and_their_files_as_yfinance_makes_them():
    one, other = daily(), daily(price=50, seed=1)
    frame = pd.concat(
        {"AAPL": frame_of(one), "SONY": frame_of(other)}, axis=1, names=["Ticker", "Price"]
    )
    frame.index = frame.index.tz_localize("Asia/Tokyo")
    for shaped in (frame, frame.swaplevel(axis=1).sort_index(axis=1)):
        assert_same(load_bars(settings(symbol="SONY"), shaped), other)
        assert_same(load(shaped.to_csv(), symbol="SONY"), other)
        with pytest.raises(DataError, match="several symbols"):
            load_bars(settings(), shaped)


def test_a_repair_leaves_the_frame_alone():
    frame = frame_of(rows())
    frame.iloc[3, 1] = frame.iloc[3, 2]
    before = frame.copy()
    assert counts(load_bars(settings(), frame))["widened"] == 1
    pd.testing.assert_frame_equal(frame, before)


@pytest.mark.parametrize(
    "shape",
    [
        lambda frame: frame.reset_index(),
        lambda frame: frame.reset_index().astype(str),
        lambda frame: frame.rename_axis(None).convert_dtypes(),
        lambda frame: frame.tz_localize("UTC").tz_convert("America/New_York"),
        lambda frame: frame.assign(day=frame.index.date, time=frame.index.time).reset_index(
            drop=True
        ),
    ],
)
def test_frames_parquet_and_feather(shape):
    frame = shape(frame_of(rows()))
    assert_same(load_bars(settings(), frame), rows())
    frame.to_parquet("bars.parquet")
    frame.to_feather("bars.feather")
    assert_same(load(Path("bars.parquet")), rows())
    assert_same(load(Path("bars.feather")), rows())


def zipped(members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


@pytest.mark.parametrize(
    "pack", [gzip.compress, lzma.compress, lambda data: zipped({"a.csv": data, "a.txt": "Report"})]
)
def test_packed_files(pack):
    packed = pack(clean(rows()).read_bytes())
    assert_same(load(packed), rows())
    with pytest.raises(DataError, match="cannot be read"):
        load(packed[:-40])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (HEADER.encode(), "no row with"),
        (f"{HEADER}\n{BODY[0]}".encode(), "fewer than two"),
        (random.Random(0).randbytes(5000), "not text|no row with"),
        (b"PAR1 and no more", "cannot be read"),
        (b"[" * 100_000, "damaged JSON"),
        (zipped({"a.csv": "1", "b.csv": "2"}), "holds 2 files"),
        (zipped({"[Content_Types].xml": "1"}), "Save it as CSV"),
        (gzip.compress(b"0" * 1_000_000) * 60, "too large"),
    ],
    ids=range(9),
)
def test_files_without_bars(content, message):
    with pytest.raises(DataError, match=message):
        load(content)


def test_the_size_limit_holds_for_packed_files_too(monkeypatch):
    data = clean(rows()).read_bytes()
    monkeypatch.setattr(files, "MAX_BYTES", len(data) - 1)
    for content in (data, gzip.compress(data), zipped({"a.csv": data})):
        with pytest.raises(DataError, match="too large"):
            load(content)


def mutated(data, rng):
    junk = [b"", b"99999999999", b"e999", *(bytes([byte]) for byte in b',;"\n-.0:\xff\0 ')]
    for _ in range(rng.choice([1, 1, 2, 8])):
        at = rng.randrange(min(len(data), rng.choice([60, len(data)])) or 1)
        data = data[:at] + rng.choice(junk) + data[at + rng.choice([0, 1, 1, 5, 40, 5000]) :]
    return data


FUZZED = [
    [HEADER, *BODY[:30]],
    lines(rows(30), "{t:%Y.%m.%d,%H:%M}" + PRICES + ",{v}"),
    lines(rows(30), "{unix}" + PRICES),
    [
        "date;time;open;high;low;close;spread",
        *lines(rows(30), "{t:%y%m%d;%H%M%S};{o};{h};{l};{c};3"),
    ],
    [HEADER, *lines(daily(30), '"{t:%b %d, %Y}","${o}","${h}","${l}","${c}"')],
    [HEADER, *lines(rows(30, step=timedelta(hours=4)), "{t:%d.%m.%Y %H:%M} GMT+0100" + PRICES)],
    [str([[b.unix, b.o, b.h, b.l, b.c] for b in rows(30)])],
]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("text", FUZZED, ids=range(len(FUZZED)))
def test_damaged_files_give_sound_bars_or_a_refusal(text):
    rng, read = random.Random(0), 0
    for _ in range(80):
        with suppress(DataError):
            bars = load(mutated("\n".join(text).encode(), rng))
            assert (np.diff(bars.time) > np.timedelta64(0, "s")).all()
            assert (bars.low > 0).all() and np.isfinite(bars.high).all()
            for price in (bars.open, bars.close):
                assert ((bars.low <= price) & (price <= bars.high)).all()
            read += 1
    assert read


def test_clean_and_metatrader_files_load_without_the_slow_imports():
    clean(rows(), "clean.csv")
    write(lines(rows(), "{t:%Y.%m.%d,%H:%M}" + PRICES + ",{v}"), "metatrader.csv")
    write([HEADER, *lines(daily(), "{t:%Y-%m-%d}" + PRICES)], "daily.csv")
    script = """if True:
        import pathlib, sys
        from tdsignal.market.sources import load_bars
        from tdsignal.settings import Settings
        for path in pathlib.Path().glob("*.csv"):
            load_bars(Settings(data=path))
        load_bars(Settings(sample=True))
        print({"pandas", "yfinance", "numba", "pyarrow.compute"} & set(sys.modules))"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
