// Panes over one time axis. The chart library gives the axes, the candles and the gestures.
// It holds one slot for each candle, and a slot joins more points the further out the view is,
// so candles stay legible. Painters always draw from the points themselves.

const Charts = window.LightweightCharts;
const POINTS = SERIES.time.length;
const NARROWEST_CANDLE = 2.6; // pixels
const FEWEST_IN_VIEW = 12; // points
const SETTLE_MS = 60;

const CHART_OPTIONS = {
  autoSize: true,
  layout: { fontFamily: FONT, fontSize: 11, attributionLogo: false, panes: { enableResize: false } },
  grid: { vertLines: { visible: false } },
  crosshair: { mode: Charts.CrosshairMode.Normal },
  rightPriceScale: { borderVisible: false, minimumWidth: 58, entireTextOnly: true },
  timeScale: {
    borderVisible: false,
    timeVisible: SERIES.intraday,
    fixLeftEdge: true,
    fixRightEdge: true,
    minBarSpacing: 0.001,
    lockVisibleTimeRangeOnResize: true,
  },
  handleScroll: { vertTouchDrag: false },
  handleScale: { axisPressedMouseMove: false, axisDoubleClickReset: false },
  localization: { locale: "en-US", timeFormatter: moment },
};

function chartColours() {
  const hair = { color: colour("muted", 0.6), labelBackgroundColor: colour("label") };
  return {
    layout: {
      background: { color: colour("card") },
      textColor: colour("muted"),
      panes: { separatorColor: colour("rule") },
    },
    grid: { horzLines: { color: colour("rule", 0.5) } },
    crosshair: { vertLine: hair, horzLine: hair },
  };
}

function candleColours() {
  const [up, down] = [colour("candle-up"), colour("candle-down")];
  return { upColor: up, wickUpColor: up, downColor: down, wickDownColor: down, borderVisible: false };
}

function candleOf(first, stop) {
  return {
    time: SERIES.time[first],
    open: SERIES.open[first],
    high: highest(SERIES.high, first, stop),
    low: lowest(SERIES.low, first, stop),
    close: SERIES.close[stop - 1],
  };
}

/** One entry of a pane's legend. */
function key(label, value, swatch) {
  const mark = swatch ? [make("i", { className: "swatch", style: `--tone: var(--${swatch})` })] : [];
  return make("span", {}, ...mark, label, make("b", {}, value));
}

/**
 * A pane is { share, format, step, painters, legend(first, stop) }, and may have `candles`,
 * a fixed `range`, or be `logarithmic`. Ranges are in points, with point n from n - 0.5 to n + 0.5.
 */
class Timeline {
  constructor(element, title, panes) {
    this.panes = panes;
    this.stride = 0;
    this.range = [-0.5, POINTS - 0.5];
    this.caption = make("span", { className: "caption" });
    this.legends = panes.map((pane) => make("div", { style: `flex: ${pane.share} 0 0` }));
    this.stage = make("div", { className: "stage" });
    const legends = make("div", { className: "legends" }, ...this.legends);
    element.append(this.toolbar(title), make("div", { className: "frame" }, this.stage, legends));

    this.chart = Charts.createChart(this.stage, CHART_OPTIONS);
    this.series = panes.map((pane, number) => this.addPane(pane, number));
    this.recolour();
    this.show(this.range);
    this.connect();
  }

  toolbar(title) {
    const button = (text, ariaLabel, factor) =>
      make("button", { ariaLabel, onclick: () => this.zoom(factor) }, text);
    const buttons = [button("−", "Zoom out", 2.5), button("+", "Zoom in", 0.4), button("All", "Show all", POINTS)];
    return make("div", { className: "toolbar" }, make("h3", {}, title), this.caption, ...buttons);
  }

  addPane(pane, number) {
    const options = {
      priceLineVisible: false,
      lastValueVisible: false,
      priceFormat: { type: "custom", formatter: pane.format, minMove: pane.step },
    };
    // Where there are no candles, an unseen line gives the pane its scale.
    const unseen = { lineVisible: false, crosshairMarkerVisible: false };
    const series = pane.candles
      ? this.chart.addSeries(Charts.CandlestickSeries, options, number)
      : this.chart.addSeries(Charts.LineSeries, { ...options, ...unseen }, number);
    if (!pane.candles) series.applyOptions({ autoscaleInfoProvider: () => this.extent(pane) });
    series.priceScale().applyOptions({
      scaleMargins: { top: Math.min(0.5 / pane.share, 0.3), bottom: 0.07 },
      mode: Charts.PriceScaleMode[pane.logarithmic ? "Logarithmic" : "Normal"],
    });
    this.chart.panes()[number].setStretchFactor(pane.share);

    const paint = (inFront) => (target) =>
      target.useMediaCoordinateSpace(({ context, mediaSize }) => {
        const view = this.view(series, mediaSize);
        for (const painter of view ? pane.painters : []) {
          if (Boolean(painter.inFront) === inFront) painter.paint(context, view);
        }
      });
    const views = [{ renderer: () => ({ drawBackground: paint(false), draw: paint(true) }) }];
    series.attachPrimitive({ paneViews: () => views });
    return series;
  }

  connect() {
    // The wheel scrolls the page unless Ctrl is down, as it is in a trackpad's pinch.
    const steer = (event) => {
      const scrolls = Math.abs(event.deltaY) > Math.abs(event.deltaX) && !event.ctrlKey && !event.metaKey;
      if (scrolls) event.stopPropagation();
      else this.steered = true;
    };
    for (const name of ["wheel", "pointerdown"]) {
      this.stage.addEventListener(name, steer, { capture: true, passive: true });
    }
    this.chart.timeScale().subscribeVisibleLogicalRangeChange(() => {
      clearTimeout(this.settling);
      this.settling = setTimeout(() => this.settle(), SETTLE_MS);
    });
    this.chart.timeScale().subscribeSizeChange(() => requestAnimationFrame(() => this.show(this.range)));
    this.chart.subscribeCrosshairMove(({ logical }) => this.describe(logical));
    listen("theme", () => this.recolour());
    listen("view", ({ range, source }) => source === this || this.show(range));
  }

  recolour() {
    this.chart.applyOptions(chartColours());
    if (this.panes[0].candles) this.series[0].applyOptions(candleColours());
  }

  /** After a gesture: fit the candles to the new view, and take the other timelines along. */
  settle() {
    if (!this.steered) return;
    this.range = this.inView();
    if (this.strideFor(this.range) !== this.stride) this.show(this.range);
    this.describe();
    announce("view", { range: this.range, source: this });
  }

  zoom(factor) {
    const [from, to] = this.range;
    const [middle, reach] = [(from + to) / 2, Math.max((to - from) * factor, FEWEST_IN_VIEW) / 2];
    announce("view", { range: [middle - reach, middle + reach] });
  }

  show([from, to]) {
    const length = Math.min(to - from, POINTS);
    from = Math.max(-0.5, Math.min(from, POINTS - 0.5 - length));
    this.range = [from, from + length];
    this.steered = false;
    const stride = this.strideFor(this.range);
    if (stride !== this.stride) this.fill(stride);
    const [left, right] = this.range.map((point) => (point + 0.5) / stride);
    this.chart.timeScale().setVisibleLogicalRange({ from: left, to: Math.max(left, right - 1) });
    this.describe();
  }

  strideFor([from, to]) {
    const candles = Math.max(this.stage.clientWidth - 60, 100) / NARROWEST_CANDLE;
    return 2 ** Math.max(0, Math.ceil(Math.log2((to - from) / candles)));
  }

  fill(stride) {
    this.stride = stride;
    const slots = Array.from({ length: Math.ceil(POINTS / stride) }, (_, slot) => this.pointsIn(slot));
    const blank = ([first]) => ({ time: SERIES.time[first], value: 1 });
    this.series.forEach((series, number) => {
      // The first pane lays out the time axis, and the others need only reach both its ends.
      const some = number ? [...new Set([slots[0], slots.at(-1)])] : slots;
      series.setData(some.map(this.panes[number].candles ? (slot) => candleOf(...slot) : blank));
    });
  }

  pointsIn(slot) {
    return [slot * this.stride, Math.min((slot + 1) * this.stride, POINTS)];
  }

  inView() {
    const slots = this.chart.timeScale().getVisibleLogicalRange();
    return slots ? [slots.from, slots.to + 1].map((slot) => slot * this.stride - 0.5) : this.range;
  }

  /** The whole points that a range touches, with one more on each side for lines to run to. */
  pointsAround([from, to]) {
    return [Math.max(Math.floor(from), 0), Math.min(Math.ceil(to) + 1, POINTS)];
  }

  extent(pane) {
    const points = this.pointsAround(this.inView());
    const sized = pane.painters.filter((painter) => painter.low);
    const [low, high] = pane.range ?? [
      Math.min(...sized.map((painter) => lowest(painter.low, ...points))),
      Math.max(...sized.map((painter) => highest(painter.high, ...points))),
    ];
    if (low < high) return { priceRange: { minValue: low, maxValue: high } };
    const flat = low === high ? low : 0;
    const margin = Math.abs(flat) / 100 || 1;
    return { priceRange: { minValue: flat - margin, maxValue: flat + margin } };
  }

  /** What painters draw with: coordinates, and the points in each column of pixels. */
  view(series, { width, height }) {
    const [origin, next] = [0, 1].map((slot) => this.chart.timeScale().logicalToCoordinate(slot));
    if (origin === null || series.priceToCoordinate(1) === null) return null;
    const x = (point) => origin + ((point + 0.5) / this.stride - 0.5) * (next - origin);
    const [begin, end] = this.pointsAround(this.inView());
    const step = Math.max(1, Math.floor((end - begin) / width));
    const columns = [];
    for (let first = begin - (begin % step); first < end; first += step) {
      const stop = Math.min(first + step, POINTS);
      columns.push({ x: x((first + stop - 1) / 2), first, stop });
    }
    return { width, height, columns, x, y: (value) => series.priceToCoordinate(value) };
  }

  /** Fill the legends for the slot under the pointer, or else for the last one in view. */
  describe(slot = Math.round(this.range[1] - 0.5) / this.stride) {
    const last = Math.ceil(POINTS / this.stride) - 1;
    const points = this.pointsIn(Math.max(0, Math.min(Math.floor(slot), last)));
    this.legends.forEach((legend, at) => legend.replaceChildren(...this.panes[at].legend(...points)));

    const [from, to] = [Math.ceil(this.range[0]), Math.floor(this.range[1])].map(
      (point) => SERIES.time[Math.max(0, Math.min(point, POINTS - 1))],
    );
    const bars = this.stride * SERIES.group;
    const joined = bars > 1 && this.panes[0].candles ? ` · ${whole(bars)} bars a candle` : "";
    const hint = make("span", { className: "hint" }, " · drag to pan, Ctrl + scroll to zoom");
    this.caption.replaceChildren(make("time", {}, `${moment(from)} to ${moment(to)}`), joined, hint);
  }
}
