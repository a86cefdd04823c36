// The page's data, and ways to write numbers and elements. Text is never parsed as HTML.

const ARRAYS = { u1: Uint8Array, u2: Uint16Array, u4: Uint32Array, f8: Float64Array };

/** The reverse of `packed` in arrays.py. */
function unpack({ packed, kind, base, digits }) {
  const text = atob(packed);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  const values = new Float64Array(new ARRAYS[kind](bytes.buffer));
  const scale = 10 ** digits;
  for (let at = 0; at < values.length; at++) values[at] = (values[at] + base) / scale;
  return values;
}

function readJson(script) {
  return JSON.parse(script.textContent, (_, value) => (value?.kind in ARRAYS ? unpack(value) : value));
}

const SERIES = readJson(document.getElementById("series"));
const TRADES = readJson(document.getElementById("trade-list"));

function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function numbers(options) {
  return new Intl.NumberFormat("en-US", options).format;
}

function decimals(digits, options = {}) {
  const fixed = { minimumFractionDigits: digits, maximumFractionDigits: digits };
  return numbers({ signDisplay: "negative", ...fixed, ...options });
}

const whole = decimals(0);
const hundredths = decimals(2);
const price = decimals(SERIES.priceDigits, { useGrouping: false });
const money = decimals(SERIES.moneyDigits);
const gain = decimals(SERIES.moneyDigits, { signDisplay: "exceptZero" });
const significant = numbers({ maximumSignificantDigits: 6, signDisplay: "negative" });
const compact = numbers({ maximumSignificantDigits: 4, notation: "compact" });

/** Short enough for an axis, whatever its size. */
function brief(value) {
  const size = Math.abs(value);
  if (size >= 1e15) return value.toExponential(1);
  return size >= 1e6 ? compact(value) : significant(size < 1e-10 ? 0 : value);
}

function moment(seconds) {
  const stamp = new Date(seconds * 1000).toISOString();
  return stamp.slice(0, SERIES.intraday ? 16 : 10).replace("T", " ");
}

function tone(value) {
  return value > 0 ? "good" : value < 0 ? "bad" : "";
}

function lowest(values, first = 0, stop = values.length) {
  let found = Infinity;
  for (let at = first; at < stop; at++) if (values[at] < found) found = values[at];
  return found;
}

function highest(values, first = 0, stop = values.length) {
  let found = -Infinity;
  for (let at = first; at < stop; at++) if (values[at] > found) found = values[at];
  return found;
}

function mean(values, first, stop) {
  let sum = 0;
  for (let at = first; at < stop; at++) sum += values[at];
  return sum / (stop - first);
}

/** Widgets know nothing of each other, and talk through events. */
function announce(name, detail) {
  document.dispatchEvent(new CustomEvent(name, { detail }));
}

function listen(name, act) {
  document.addEventListener(name, (event) => act(event.detail));
}
