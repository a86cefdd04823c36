"""Figures and settings in a trader's words, for the terminal and the page alike."""

from typing import TYPE_CHECKING, Any

from tdsignal.broker import STATISTICS
from tdsignal.market.instruments import meets_min_spread
from tdsignal.research.luck import Luck
from tdsignal.research.luck.verdict import COST_STRESS, p_text
from tdsignal.research.market import Market
from tdsignal.research.variants import Variants
from tdsignal.settings import Distance, plain

if TYPE_CHECKING:
    from tdsignal.research.sweep.run import Sweep
    from tdsignal.research.walkforward.result import WalkForward

UNDEFINED = "n/a"
_STYLES = {"count": "{:,.0f}", "money": "{:,.2f}", "percent": "{:,.2f}%", "hours": "{:,.1f} h"}


def figure(name: str, value: Any) -> str:
    """A statistic's value, with its unit."""
    if value is None or value != value:
        return UNDEFINED
    unit = STATISTICS[name].unit
    if unit == "flag":
        return "yes" if value else "no"
    signed = (
        name.endswith(("net_profit", "return_pct", "cagr_pct", "expected_payoff")) and value > 0
    )
    style = "{:.5f}" if name.endswith("hpr") else _STYLES.get(unit, "{:,.2f}")
    return ("+" if signed else "") + style.format(value)


def setting(value: Any) -> str:
    return "none" if value is None else str(plain(value))


def distance(value: Any) -> str:
    in_pips = isinstance(value, Distance) and value.unit == "pips"
    return f"{value} pip{'s' * (value.value != 1)}" if in_pips else str(value)


def _amount(value: Any) -> str:
    return f"{value:,.12f}".rstrip("0").rstrip(".")


def moment(stamp: str) -> str:
    return stamp.replace("T", " ").removesuffix(":00Z")


def headline(market: Market, start: int) -> str:
    bars = market.bars
    span = f"{moment(bars.stamp(start))} to {moment(bars.stamp(-1))}{' UTC' * bars.intraday}"
    return f"{bars.symbol or bars.origin} {bars.tf}, {span}"


def conditions(market: Market, start: int, statistics: dict[str, Any]) -> dict[str, str]:
    """The bars, costs and account that a result rests on."""
    s, bars = market.settings, market.bars
    counted = f"{statistics['bars']:,} {bars.price_side} bars"
    counted += f" ({statistics['bars_per_year']:,.0f} a year)"
    learnt = f", after {start:,} to learn from" * (start > 0 and market.signals is None)
    spread = "the file's spread" if s.spread == "file" else f"spread {distance(s.spread)}"
    if s.min_spread and meets_min_spread(s, bars):
        spread += f" but at least {distance(Distance(s.min_spread))}"
    widens = s.rollover_spread != 1 and bool(market.tape.wide.any())
    costs = [
        spread + f" (x{setting(s.rollover_spread)} at the rollover)" * widens,
        f"slippage {distance(s.slippage)}" * bool(s.slippage and s.slippage.value),
        f"commission {setting(s.commission)} a lot" * bool(s.commission),
        f"fee {setting(s.fee_pct)}%" * bool(s.fee_pct),
        f"swap {distance(s.swap_long)} long, {distance(s.swap_short)} short",
    ]
    sizes = {
        f"{setting(s.notional_pct)}% of equity": s.notional_pct,
        f"{setting(s.lots)} lots": s.lots,
        f"{setting(s.margin_pct)}% of free margin": s.margin_pct,
        f"{setting(s.risk_pct)}% risk": s.risk_pct,
    }
    levels = {"stop": s.stop_loss, "target": s.take_profit, "trailing stop": s.trailing_stop}
    return {
        "Bars": f"{counted}{learnt}, from {bars.origin}",
        "Costs": ", ".join(filter(None, costs)),
        "Account": f"{_amount(s.deposit)} {market.tape.currency}, leverage {setting(s.leverage)}; "
        f"pip {_amount(s.pip)}, lot {_amount(s.contract_size)}, lot step {_amount(s.lot_step)}",
        "Orders": ", ".join(
            [
                *filter(sizes.get, sizes),
                *(f"{name} {distance(level)}" for name, level in levels.items() if level),
                "on your signals" if market.signals is not None else f"{s.preset} learner",
            ]
        ),
    }


def variant_ranges(variants: dict[str, Variants]) -> list[str]:
    """Such as "8 seeds: -3.1% to +2.4%"."""
    return [
        f"{f'{len(returns)} seeds' if name == 'seeds' else 'later learning starts'}: "
        f"{returns.min():+.1f}% to {returns.max():+.1f}%"
        for name, (returns, _) in variants.items()
    ]


def luck_lines(luck: Luck) -> dict[str, str]:
    lines = {}
    if luck.sharpe_low is not None:
        lines["Sharpe"] = (
            f"95% interval {luck.sharpe_low:.2f} to {luck.sharpe_high:.2f}; this much data can "
            f"confirm {luck.confirmable_sharpe:.2f} or more"
        )
    else:
        lines["Sharpe"] = f"this much data can confirm {luck.confirmable_sharpe:.2f} or more"
    if luck.shift_p_value is not None:
        lines["Timing"] = f"{p_text(luck.shift_p_value)} against the same positions at other times"
    if luck.trades:
        unit = {"pips": " pips", "x": " times the one paid"}.get(luck.break_even_unit or "")
        even = "loses even with no spread"
        if luck.break_even_spread is not None:
            even = f"breaks even at a spread of {_amount(float(f'{luck.break_even_spread:.3g}'))}"
            even += unit or luck.break_even_unit or ""
        stressed = figure("net_profit", luck.stressed_profit)
        lines["Headroom"] = f"{even}; {stressed} at {COST_STRESS}x the costs"
    return lines


def search_lines(sweep: "Sweep") -> dict[str, str]:
    luck, lines = sweep.luck, {}
    if luck.deflated_sharpe is not None:
        lines["Search"] = (
            f"deflated Sharpe {luck.deflated_sharpe:.3f}; the best of {luck.trials:,} distinct "
            f"trials reaches a Sharpe of about {luck.luck_sharpe:.2f} by luck"
        )
    pbo, loss = sweep.overfitting
    if pbo is not None:
        lines["Overfit"] = (
            f"probability {pbo:.0%}; the winner loses out of sample in {loss:.0%} of splits"
        )
    if sweep.holdout_start:
        result = figure("return_pct", luck.holdout_return_pct)
        lines["Holdout"] = f"{result} from {moment(sweep.holdout_start)} on"
    if luck.permutation_p_value is not None:
        lines["Shuffles"] = (
            f"{p_text(luck.permutation_p_value)} over {luck.permutations:,} searches"
        )
    if unranked := sweep.ranking.unranked():
        lines["Unranked"] = "settings: " + ", ".join(f"{n:,} {why}" for why, n in unranked.items())
    return lines


def scheme_line(run: "WalkForward") -> str:
    plan, (train, test, anchored) = run.plan, run.scheme
    past = f"all the bars before it, {train} at first" if anchored else f"the {train} before it"
    return (
        f"{len(run.folds):,} fold{'s' * (len(run.folds) > 1)} of {test}. Each trades the best of "
        f"{plan.configs:,} configurations by {plan.rank_by} over {past}."
    )


def fold_lines(run: "WalkForward") -> dict[str, str]:
    summary = run.summary()
    lines = {"Folds": f"{summary['profitable_folds']:,} of {summary['folds']:,} made a profit"}
    if idle := summary["idle_folds"]:
        lines["Folds"] += (
            f"; {idle:,} stayed flat, as no setting had a {run.plan.rank_by} and min_trades "
            f"({run.plan.min_trades}) trades in training"
        )
    if run.efficiency_pct is not None:
        lines["Efficiency"] = f"{run.efficiency_pct:,.0f}% of the winners' pace in training"
    if summary["stability_pct"] is not None:
        usual = (f"{s.name} {setting(s.usual)} ({s.usual_pct:.0f}%)" for s in run.steadiness)
        lines["Stability"] = f"{summary['stability_pct']:.0f}% of folds kept the setting before"
        lines["Stability"] += f"; most chosen: {', '.join(usual)}" * bool(run.steadiness)
    return lines


def warnings(market: Market, statistics: dict[str, Any]) -> list[str]:
    """What a reader must know before trusting the figures."""
    counted = {
        "refused_too_small": "orders were below one lot step: raise the size or the deposit.",
        "refused_no_margin": "orders lacked margin: lower the size or raise leverage.",
        "ambiguous_bars": "bars touched both stop and target, and count as stops.",
        "exits_stop_out": "positions were stopped out for lack of margin.",
    }
    lines = [f"{statistics[name]:,} {text}" for name, text in counted.items() if statistics[name]]
    if statistics["wiped_out"]:
        lines.insert(0, "The account was wiped out, and stopped trading.")
    return [market.doubts, *lines] if market.doubts else lines
