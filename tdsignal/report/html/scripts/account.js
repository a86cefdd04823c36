// The chart of an account: candles and trades, equity, and drawdown.

const BANDS = { seeds: ["Seeds", 0.28], starts: ["Later starts", 0.13] };
const LOGARITHMIC_FROM = 20; // the highest value over the lowest
const BARS_AROUND = 30; // on each side of a trade that is shown
const MARK_KEYS = [["▲", "Long", "buy"], ["▼", "Short", "sell"], ["○", "Exit", "muted"]];

function markKey([sign, label, name]) {
  return make("span", {}, make("b", { style: `color: var(--${name})` }, sign), ` ${label}`);
}

function pricePane(behind) {
  const logarithmic = highest(SERIES.high) > LOGARITHMIC_FROM * lowest(SERIES.low);
  const legend = (first, stop) => {
    const candle = candleOf(first, stop);
    const prices = ["open", "high", "low", "close"].map((name) => key(name[0].toUpperCase(), price(candle[name])));
    const marks = TRADES.count ? MARK_KEYS.map(markKey) : [];
    return [...prices, ...marks, ...(logarithmic ? [key("Log scale", "")] : [])];
  };
  const painters = [...behind, positionStrip(), tradeMarks()];
  return { share: 5, candles: true, format: price, step: 10 ** -SERIES.priceDigits, logarithmic, painters, legend };
}

/** A band comes as its distance from the equity every `step` bars, and runs straight between. */
function aroundEquity({ below, above }, step) {
  const { last, low = last, high = last } = SERIES.equity;
  const moved = (curve, leads) =>
    curve.map((equity, point) => {
      const steps = Math.min(((point + 1) * SERIES.group) / step, leads.length);
      const [before, after] = [Math.floor(steps), Math.ceil(steps)].map((done) => leads[done - 1] ?? 0);
      return equity + (point === curve.length - 1 ? leads.at(-1) : before + (after - before) * (steps % 1));
    });
  return { low: moved(low, below), high: moved(high, above) };
}

function equityPane(behind, bands) {
  const { equity, held } = SERIES;
  const curves = [line(held, "held", 1), line(equity, "accent", 2)];
  const ranges = bands.ranges.map((range) => band(aroundEquity(range, bands.step), range.name, BANDS[range.name][1]));
  const bottom = Math.min(...[...curves, ...ranges].map((painter) => lowest(painter.low)));
  const logarithmic = bottom > 0 && highest(curves[1].high) > LOGARITHMIC_FROM * lowest(curves[1].low);
  const legend = (_, stop) => [
    key(logarithmic ? "Equity, log scale" : "Equity", money(equity.last[stop - 1]), "accent"),
    key("Buy and hold", money(held.last[stop - 1]), "held"),
    ...bands.ranges.toReversed().map(({ name }) => key(BANDS[name][0], "", name)),
  ];
  const painters = [...behind, ...ranges, level(SERIES.deposit), ...curves];
  return { share: 3.8, format: brief, step: 10 ** -SERIES.moneyDigits, logarithmic, painters, legend };
}

function drawdownPane(behind) {
  const curve = { last: SERIES.drawdown };
  const percent = (value) => `${hundredths(value)}%`;
  const legend = (first, stop) => [key("Drawdown", percent(lowest(curve.last, first, stop)), "bad")];
  const painters = [...behind, spikes(curve, "bad", 0.18), line(curve, "bad", 0.8)];
  return { share: 1.7, format: (value) => (value > 0 ? "" : `${brief(value)}%`), step: 0.01, painters, legend };
}

function accountChart(element, { bands, folds }) {
  let chosen = null;
  const behind = [foldShades(folds), highlight(() => chosen)];
  const panes = [pricePane(behind), equityPane(behind, bands), drawdownPane(behind)];
  new Timeline(element, "Price, equity and drawdown", panes);
  const about = element.appendChild(make("p", { className: "chosen", hidden: true }));

  listen("choose", (stretch) => {
    chosen = stretch;
    const [first, last] = [pointOf(stretch.first), pointOf(stretch.last)];
    const margin = Math.max(BARS_AROUND, (last - first) / 4);
    announce("view", { range: [first - margin, last + margin] });
    const back = make("button", { onclick: () => stretch.source.scrollIntoView({ block: "center" }) }, "Back");
    about.replaceChildren(make("span", {}, stretch.text), back);
    about.hidden = false;
    element.scrollIntoView({ block: "center" });
  });
}
