"""The engine on one core, and its first compilation:  python -m benchmarks.engine"""

import re
import sys

from benchmarks.series import random_bars
from benchmarks.timing import TDSIGNAL, best_seconds, heading, in_scratch, row, timed
from tdsignal.research.engine import Span, evaluate
from tdsignal.research.market import Supplied, open_market
from tdsignal.settings import parse, resolve
from tdsignal.settings.batch import Batch

BARS, CONFIGS = 6_228, 256
CASES = {
    "default": {},
    **{f"method {name}": {"method": name} for name in ("nstep", "lambda", "mc", "dp")},
    "head table": {"head": "table"},
    **{f"label {name}": {"label": name} for name in ("direction", "advantage")},
    **{f"hidden {name}": {"hidden": name} for name in ("32", "16x8")},
    **{f"activation {name}": {"activation": name} for name in ("tanh", "relu")},
    "adaptive schedules": {"epsilon_schedule": "adaptive", "learning_rate_schedule": "adaptive"},
    "markov_window 500": {"markov_window": 500},
    "preset article": {"preset": "article"},
}
# Run with an empty cache, as a cached kernel does not keep its assembly.
_ASSEMBLY = """
import tdsignal
from tdsignal.learner.pipeline import run_packs
tdsignal.backtest(sample=True)
print(*run_packs.inspect_asm().values())
"""


def nanoseconds(given, **axes):
    settings = resolve(parse({"stop_loss": 50, "take_profit": 50} | given))
    market = open_market(settings, Supplied(), random_bars(BARS, seed=22, momentum=0.06))
    batch, spans = Batch.of(market.settings, seed=range(CONFIGS), **axes), [Span(0, BARS)]
    trades = evaluate(market, batch, spans)[0].accounts["trades"].mean()
    return best_seconds(lambda: evaluate(market, batch, spans)) / BARS / CONFIGS * 1e9, trades


def main():
    heading("learning and trading, full lanes", "ns per bar and configuration", "trades")
    for name, given in CASES.items():
        row(name, *(f"{figure:.0f}" for figure in nanoseconds(given)))
    own_states = nanoseconds({}, flat_band=[0.1 + n / 1000 for n in range(CONFIGS)])
    row("every lane with states of its own", *(f"{figure:.0f}" for figure in own_states))

    first = timed(*TDSIGNAL, "backtest", "--sample", TDSIGNAL_CACHE="empty")
    assembly = timed(sys.executable, "-c", _ASSEMBLY, TDSIGNAL_CACHE="also empty").output
    network = re.search(r"^_+ZN\w*network5study\w*:.*?\.Lfunc_end", assembly, re.M | re.S)[0]
    vector = len(re.findall(r"vfn?m\w+ps|fmla\s+v", network))
    scalar = len(re.findall(r"vfn?m\w+ss|fmadd\s+s", network))
    heading("compilation", "figure")
    row("first run, whole process", f"{first.seconds:.1f} s")
    row("fused multiply-adds in the network's code: vector, scalar", f"{vector}, {scalar}")


if __name__ == "__main__":
    in_scratch(main)
