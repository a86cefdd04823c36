import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tdsignal import SettingsError
from tdsignal.settings import SPECS, Distance, Hours, parse, parse_one, plain, resolve


@pytest.mark.parametrize(
    ("name", "typed", "value"),
    [
        ("learning_rate", "4e-4", 0.0004),
        ("alpha", "0,05", 0.05),
        ("deposit", "1,250,000", 1_250_000),
        ("policy", "OFF", "off"),
        ("policy", False, "off"),
        ("markov", "on", "weighted"),
        ("stop_loss", "50 pips", Distance(50)),
        ("stop_loss", "0.5%", Distance(0.5, "%")),
        ("stop_loss", "2ATR", Distance(2, "atr")),
        ("stop_loss", 0, None),
        ("stop_loss", "off", None),
        ("spread", "File", "file"),
        ("swap_long", "-2%", Distance(-2, "%")),
        ("risk_pct", "1%", 1.0),
        ("tf", "H1", "1h"),
        ("tf", "240m", "4h"),
        ("tf", "D1", "1d"),
        ("trade_hours", "22:30-6", Hours(1350, 360)),
        ("hidden", "16X8", "16x8"),
        ("symbol", "ALL", "ALL"),
        ("start", 2022, "2022"),
        ("start", "2022.01.31", "2022-01-31"),
        ("start", "31/01/2022", "2022-01-31"),
        ("start", "Jan 5, 2022", "2022-01-05"),
        ("start", datetime.date(2022, 1, 5), "2022-01-05"),
        ("end", "2022-01-31 00:00", "2022-01-31T00:00:00Z"),
        ("end", "2022-01-31T14:00+02:00", "2022-01-31T12:00:00Z"),
    ],
)
def test_values_mean_what_was_typed(name, typed, value):
    assert parse_one(name, typed) == value


@pytest.mark.parametrize(
    ("name", "typed"),
    [
        *[("alpha", bad) for bad in ("nan", "inf", -0.1, 0, 2, True, "fast", [0.1])],
        ("deposit", "10,000"),
        ("scale", 2.5),
        ("stop_loss", -5),
        ("stop_loss", "100%"),
        ("spread", "none"),
        ("swap_long", "2atr"),
        ("tf", "2d"),
        ("tf", "1M0"),
        ("start", "01/02/2022"),
        ("start", "2022-13-01"),
        ("hidden", "9x0"),
        ("trade_hours", "8-25"),
    ],
)
def test_bad_values_are_refused_with_what_would_do(name, typed):
    with pytest.raises(SettingsError, match=f"^{name} must be "):
        parse_one(name, typed)


def test_a_misspelt_name_gets_the_nearest():
    with pytest.raises(SettingsError, match="Did you mean stop_loss"):
        parse({"stoploss": 5})


def test_higher_layers_win_and_replace_a_rival():
    chosen = resolve(
        parse({"preset": "article", "alpha": 0.2, "gamma": 0.3, "sample": True}),
        parse({"alpha": 0.4, "risk_pct": 1, "data": "x.csv"}),
    )
    assert (chosen.alpha, chosen.gamma, chosen.learning_rate) == (0.4, 0.3, 0.0004)
    assert (chosen.risk_pct, chosen.lots, chosen.notional_pct, chosen.sample) == (
        1,
        None,
        None,
        False,
    )


@pytest.mark.parametrize(
    ("layer", "cause"),
    [({"lots": 1, "margin_pct": 5}, "exclude each other"), ({"risk_pct": 1}, "set stop_loss")],
)
def test_settings_that_cannot_go_together(layer, cause):
    with pytest.raises(SettingsError, match=cause):
        resolve(parse(layer))


TYPED = st.lists(st.sampled_from([*"0123456789-+.,:%xe/ TZ", "atr", "on", "h", "2022", "\0", "é"]))


@given(TYPED.map("".join) | st.floats() | st.integers() | st.text(max_size=8))
def test_any_value_is_refused_or_reads_back_as_itself(typed):
    for name in SPECS:
        try:
            value = parse_one(name, typed)
        except SettingsError:
            continue
        assert parse_one(name, plain(value)) == value
