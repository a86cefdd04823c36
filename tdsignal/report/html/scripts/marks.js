// Painters of what happened on given bars: trades, positions and folds.

const MOST_MARKED = 400; // trades in view; more would hide the candles

/** A bar's place among the page's points, each of which may join several bars. */
function pointOf(bar) {
  return (bar + 0.5) / SERIES.group - 0.5;
}

function shadeBars(pen, view, first, last, style) {
  const [left, right] = [view.x(pointOf(first - 0.5)), view.x(pointOf(last + 0.5))];
  pen.fillStyle = style;
  pen.fillRect(left, 0, right - left, view.height);
}

/** Every other fold's test window, so that the switches show. */
function foldShades(folds) {
  const paint = (pen, view) => {
    for (const [first, stop] of folds.filter((_, number) => number % 2)) {
      shadeBars(pen, view, first, stop - 1, colour("muted", 0.07));
    }
  };
  return { paint };
}

/** The stretch of bars that `chosen()` gives, if any. */
function highlight(chosen) {
  const paint = (pen, view) => {
    if (chosen()) shadeBars(pen, view, chosen().first, chosen().last, colour("accent", 0.1));
  };
  return { paint };
}

function positionStrip() {
  const paint = (pen, view) => {
    for (const { first, stop } of view.columns) {
      const side = mean(SERIES.position, first, stop);
      const [left, right] = [first, stop].map((point) => Math.round(view.x(point - 0.5)));
      pen.fillStyle = colour(side > 0 ? "buy" : "sell", 0.8 * Math.abs(side));
      pen.fillRect(left, view.height - 7, right - left, 5);
    }
  };
  return { paint };
}

function tradesInView(view) {
  const rows = [];
  for (let row = 0; row < TRADES.count && rows.length <= MOST_MARKED; row++) {
    const [entry, exit] = [pointOf(TRADES.entry.bar[row]), pointOf(TRADES.exit.bar[row])];
    if (view.x(exit) >= 0 && view.x(entry) <= view.width) rows.push(row);
  }
  return rows;
}

function markTrade(pen, view, row, size) {
  const place = (end) => [view.x(pointOf(end.bar[row])), view.y(end.price[row])];
  const [[x, y], exit] = [place(TRADES.entry), place(TRADES.exit)];
  const result = colour(TRADES.profit[row] > 0 ? "good" : "bad");
  strokePath(pen, [[x, y], exit], result, size / 4, [4, 3]);

  pen.beginPath();
  pen.arc(...exit, size * 0.55, 0, 2 * Math.PI);
  Object.assign(pen, { fillStyle: colour("card"), strokeStyle: result, lineWidth: size / 3.5 });
  pen.fill();
  pen.stroke();

  // The tip is at the fill: a long points up at it from below, and a short down from above.
  const base = y + (TRADES.long[row] ? 1.7 : -1.7) * size;
  const arrow = [[x, y], [x - size, base], [x + size, base], [x, y]];
  strokePath(pen, arrow, colour("card"), 1.5);
  fillPath(pen, arrow, colour(TRADES.long[row] ? "buy" : "sell"));
}

function tradeMarks() {
  const paint = (pen, view) => {
    const rows = tradesInView(view);
    if (rows.length <= MOST_MARKED) {
      const size = view.width / rows.length > 20 ? 6 : view.width / rows.length > 6 ? 4.5 : 3;
      for (const row of rows) markTrade(pen, view, row, size);
    } else {
      Object.assign(pen, { font: `11px ${FONT}`, fillStyle: colour("muted"), textAlign: "right" });
      pen.fillText("Zoom in to see each entry and exit", view.width - 8, view.height - 14);
    }
  };
  return { paint, inFront: true };
}
