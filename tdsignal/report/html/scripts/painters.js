// What is drawn in a timeline's panes. A painter has `paint(pen, view)`, and the `low` and `high`
// values that the pane must make room for. Points that share a pixel keep their whole range.

function strokePath(pen, points, style, width, dash = []) {
  pen.beginPath();
  for (const [x, y] of points) pen.lineTo(x, y);
  Object.assign(pen, { strokeStyle: style, lineWidth: width, lineJoin: "round" });
  pen.setLineDash(dash);
  pen.stroke();
  pen.setLineDash([]);
}

function fillPath(pen, points, style) {
  pen.beginPath();
  for (const [x, y] of points) pen.lineTo(x, y);
  pen.fillStyle = style;
  pen.fill();
}

/** `upper` and `lower` give a value for the points from `first` up to `stop`. */
function fillBetween(pen, view, upper, lower, style) {
  const edge = (value) => view.columns.map(({ x, first, stop }) => [x, view.y(value(first, stop))]);
  fillPath(pen, [...edge(upper), ...edge(lower).reverse()], style);
}

function line({ last, low = last, high = last }, name, width) {
  const paint = (pen, view) => {
    const points = [];
    for (const { x, first, stop } of view.columns) {
      const [end, bottom, top] = [last[stop - 1], lowest(low, first, stop), highest(high, first, stop)];
      if (Number.isNaN(end)) continue;
      const visited = bottom === top ? [end] : end > last[first] ? [bottom, top, end] : [top, bottom, end];
      for (const value of visited) points.push([x, view.y(value)]);
    }
    strokePath(pen, points, colour(name), width);
  };
  return { low, high, paint };
}

function band({ low, high }, name, opacity) {
  const upper = (first, stop) => highest(high, first, stop);
  const lower = (first, stop) => lowest(low, first, stop);
  return { low, high, paint: (pen, view) => fillBetween(pen, view, upper, lower, colour(name, opacity)) };
}

/** From zero out to the furthest values on each side. */
function spikes({ last, low = last, high = last }, name, opacity) {
  const reach = { low: low.map((v) => Math.min(v, 0)), high: high.map((v) => Math.max(v, 0)) };
  return band(reach, name, opacity);
}

function level(value) {
  const paint = (pen, view) => {
    const y = Math.round(view.y(value)) + 0.5;
    strokePath(pen, [[0, y], [view.width, y]], colour("muted", 0.7), 1, [3, 4]);
  };
  return { paint };
}

/** The mean odds of buy from the bottom, of sell from the top, and of hold between them. */
function odds(buy, sell) {
  const paint = (pen, view) => {
    const buys = (first, stop) => mean(buy, first, stop);
    const sells = (first, stop) => 1 - mean(sell, first, stop);
    fillBetween(pen, view, sells, buys, colour("muted", 0.12));
    fillBetween(pen, view, buys, () => 0, colour("buy", 0.75));
    fillBetween(pen, view, () => 1, sells, colour("sell", 0.75));
  };
  return { paint };
}
