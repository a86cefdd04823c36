// Small plots with two plain axes: histograms, scatters, and an interval.

const HOVER_PIXELS = 14;

/** About `count` round values from `low` to `high`. */
function ticks([low, high], count) {
  const rough = (high - low) / count;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough * 0.75);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, at) => (first + at) * step);
}

/** The same for a square-root scale: from the top down, while there is room. */
function rootTicks([, high]) {
  const found = [];
  for (let power = 10 ** Math.floor(Math.log10(high)); power > high / 1000; power /= 10) {
    for (const value of [5 * power, 2 * power, power].filter((value) => value <= high)) {
      const [place, above] = [value, found.at(-1) ?? Infinity].map((tick) => Math.sqrt(tick / high));
      if (above - place > 0.12 && place > 0.12) found.push(value);
    }
  }
  return [...found, 0];
}

function padded(low, high, share) {
  const margin = (high - low) * share || Math.abs(low) * share || 1;
  return [low - margin, high + margin];
}

function write(pen, text, x, y, textAlign, name = "muted", weight = 400) {
  Object.assign(pen, { font: `${weight} 11px ${FONT}`, textAlign, fillStyle: colour(name) });
  pen.fillText(text, x, y);
}

/** Draws the axes, and gives the frame: its edges, and `x` and `y` to place values in it. */
function drawAxes(pen, width, height, { across, up, titles, rooted }) {
  const [bend, marked] = rooted ? [Math.sqrt, rootTicks] : [Number, ticks];
  const frame = { left: up ? 46 : 8, right: width - 10, top: 24, bottom: height - 36 };
  const scale = ([low, high], from, to) => (value) => from + bend((value - low) / (high - low)) * (to - from);
  frame.x = scale(across, frame.left, frame.right);
  frame.y = scale(up ?? [0, 1], frame.bottom, frame.top);
  for (const value of up ? marked(up, 4) : [0]) {
    const y = Math.round(frame.y(value)) + 0.5;
    strokePath(pen, [[frame.left, y], [frame.right, y]], value ? colour("rule", 0.7) : colour("muted", 0.5), 1);
    if (up) write(pen, brief(value), frame.left - 7, y + 4, "right");
  }
  for (const value of marked(across, width / 80)) write(pen, brief(value), frame.x(value), frame.bottom + 16, "center");
  write(pen, titles[0], (frame.left + frame.right) / 2, height - 3, "center");
  if (up) write(pen, titles[1], 0, 10, "left");
  return frame;
}

function drawMarks(pen, frame, marks) {
  marks.forEach(({ label, value, colour: name }, number) => {
    const [x, y] = [frame.x(value), frame.top + 2 + 15 * number];
    strokePath(pen, [[x, y - 9], [x, frame.bottom]], colour(name), number ? 1 : 2, number ? [4, 3] : []);
    const onLeft = x > (frame.left + frame.right) / 2;
    const [at, align] = onLeft ? [x - 6, "right"] : [x + 6, "left"];
    Object.assign(pen, { font: `600 11px ${FONT}`, textAlign: align, strokeStyle: colour("card"), lineWidth: 4 });
    pen.strokeText(label, at, y);
    write(pen, label, at, y, align, name, 600);
  });
}

/** `find(frame, x, y)` gives what lies under the pointer: its `text`, and what a click should `act`. */
function plot(element, axes, draw, find = () => null) {
  const canvas = make("canvas", { role: "img", ariaLabel: axes.titles.join(" and ") });
  const tip = make("div", { className: "tip", hidden: true });
  element.append(canvas, tip);
  let frame;
  const redraw = () => {
    const { clientWidth: width, clientHeight: height } = element;
    Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    const pen = canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    frame = drawAxes(pen, width, height, axes);
    draw(pen, frame);
  };
  new ResizeObserver(redraw).observe(element);
  listen("theme", redraw);

  canvas.onpointermove = ({ offsetX: x, offsetY: y }) => {
    const found = find(frame, x, y);
    canvas.style.cursor = found?.act ? "pointer" : "";
    Object.assign(tip, { hidden: !found, textContent: found?.text });
    tip.style.left = `${Math.max(0, Math.min(x - tip.offsetWidth / 2, element.clientWidth - tip.offsetWidth))}px`;
    tip.style.top = `${y - tip.offsetHeight - 12}px`;
  };
  canvas.onpointerleave = () => (tip.hidden = true);
  canvas.onclick = ({ offsetX, offsetY }) => find(frame, offsetX, offsetY)?.act?.();
}

function histogram(element, { edges, heights, titles, marks, signed }) {
  const up = [Math.min(lowest(heights), 0) * 1.08, Math.max(highest(heights), 0) * (marks.length ? 1.25 : 1.08)];
  if (up[0] === up[1]) up[1] = 1;
  const draw = (pen, frame) => {
    heights.forEach((height, bin) => {
      const [left, right, zero] = [frame.x(edges[bin]), frame.x(edges[bin + 1]), frame.y(0)];
      const gap = (right - left) / 7;
      // One case among thousands must still show.
      const size = Math.sign(height) * Math.max(Math.abs(zero - frame.y(height)), 1);
      pen.fillStyle = signed ? colour(height > 0 ? "good" : "bad", 0.8) : colour("held", 0.65);
      pen.fillRect(left + gap / 2, zero, right - left - gap, -size);
    });
    drawMarks(pen, frame, marks);
  };
  const find = (frame, x) => {
    const bin = edges.findIndex((edge) => frame.x(edge) > x) - 1;
    const edge = (at) => brief(Number(edges[at].toPrecision(3)));
    return bin < 0 ? null : { text: `${edge(bin)} to ${edge(bin + 1)}. ${titles[1]}: ${brief(heights[bin])}` };
  };
  plot(element, { across: [edges[0], edges.at(-1)], up, titles }, draw, find);
}

function interval(element, { range: [low, high], marks }) {
  const draw = (pen, frame) => {
    const [left, right, zero, y] = [frame.x(low), frame.x(high), frame.x(0), frame.y(0.45)];
    pen.fillStyle = colour("bad", 0.07);
    pen.fillRect(frame.left, frame.top + 12, zero - frame.left, frame.bottom - frame.top - 12);
    write(pen, "loses", zero - 6, frame.bottom - 7, "right", "bad");
    write(pen, "pays", zero + 6, frame.bottom - 7, "left", "good");
    pen.beginPath();
    pen.roundRect(left, y - 9, right - left, 18, 9);
    pen.fillStyle = colour("accent", 0.3);
    pen.fill();
    write(pen, hundredths(low), left - 5, y + 4, "right", "ink", 600);
    write(pen, hundredths(high), right + 5, y + 4, "left", "ink", 600);
    drawMarks(pen, frame, marks);
  };
  const across = padded(Math.min(low, 0), Math.max(high, 0), 0.2);
  plot(element, { across, titles: ["Sharpe ratio"] }, draw);
}

/** `dots` has `colour(row)` and `find(row)`. It may name a `ringed` row, or ask for `rooted` axes. */
function dotPlot(element, x, y, titles, dots) {
  const reach = (values) =>
    dots.rooted ? [0, 1.08 * highest(values) || 1] : padded(lowest(values), highest(values), 0.06);
  const [across, up] = [x, y].map(reach);
  const [radius, opacity] = x.length > 2000 ? [1.6, 0.4] : x.length > 200 ? [2.4, 0.55] : [3.6, 0.75];
  const draw = (pen, frame) => {
    const equal = [Math.max(across[0], up[0]), Math.min(across[1], up[1])];
    const diagonal = equal.map((value) => [frame.x(value), frame.y(value)]);
    if (equal[0] < equal[1]) strokePath(pen, diagonal, colour("muted", 0.7), 1, [4, 4]);
    const circle = (row, size) => {
      pen.beginPath();
      pen.arc(frame.x(x[row]), frame.y(y[row]), size, 0, 2 * Math.PI);
    };
    for (let row = 0; row < x.length; row++) {
      circle(row, radius);
      pen.fillStyle = colour(dots.colour(row), opacity);
      pen.fill();
    }
    if (dots.ringed >= 0) {
      circle(dots.ringed, 7);
      Object.assign(pen, { strokeStyle: colour("ink"), lineWidth: 1.5 }).stroke();
    }
  };
  const find = (frame, left, top) => {
    const distances = x.map((value, row) => Math.hypot(frame.x(value) - left, frame.y(y[row]) - top));
    const nearest = lowest(distances);
    return nearest < HOVER_PIXELS ? dots.find(distances.indexOf(nearest)) : null;
  };
  plot(element, { across, up, titles, rooted: dots.rooted }, draw, find);
}

function scatter(element, { x, y, titles, noun, numbers, ringed }) {
  const find = (row) => ({ text: `${noun} ${whole(numbers[row])}: ${hundredths(x[row])}, then ${hundredths(y[row])}` });
  dotPlot(element, x, y, titles, { colour: () => "accent", find, ringed: numbers.indexOf(ringed) });
}
