"""Write the bundled bars as MetaTrader 5 would export them, for the tutorial."""

import pandas as pd

import tdsignal

bids = tdsignal.load_bars(sample=True) - 0.0001  # the sample holds ask prices
server_time = bids.index.tz_convert("America/New_York").tz_localize(None) + pd.Timedelta(hours=7)
export = {
    "<DATE>": server_time.strftime("%Y.%m.%d"),
    "<TIME>": server_time.strftime("%H:%M:%S"),
    **{f"<{name.upper()}>": bids[name].to_numpy() for name in ("open", "high", "low", "close")},
}
pd.DataFrame(export).to_csv("EURUSD_H1.csv", sep="\t", index=False, float_format="%.5f")
