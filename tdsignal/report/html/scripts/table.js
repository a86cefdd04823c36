// A table that sorts, and shows a page of its rows at a time.

const PAGE_ROWS = 12;

/** A column is { title, order, text(row) }, and may have `kind(row)`, its cells' class. */
function sortableTable(element, columns, count, choose) {
  const rows = Array.from({ length: count }, (_, row) => row);
  let [first, chosen] = [0, null];

  const heads = columns.map(({ title }, at) => make("th", {}, make("button", { onclick: () => sort(at) }, title)));
  const body = make("tbody");
  const place = make("span");
  const turner = (text, ariaLabel, target) => make("button", { ariaLabel, onclick: () => turn(target()) }, text);
  const earlier = [turner("«", "First page", () => 0), turner("‹", "Previous page", () => first - PAGE_ROWS)];
  const later = [
    turner("›", "Next page", () => first + PAGE_ROWS),
    turner("»", "Last page", () => count - 1 - ((count - 1) % PAGE_ROWS)),
  ];

  function rowElement(row) {
    const cells = columns.map(({ text, kind }) => make("td", { className: kind?.(row) ?? "" }, text(row)));
    if (!choose) return make("tr", {}, ...cells);
    const onclick = () => {
      chosen = row;
      turn(first);
      choose(row);
    };
    const onkeydown = (event) => event.key === "Enter" && onclick();
    return make("tr", { tabIndex: 0, className: row === chosen ? "current" : "", onclick, onkeydown }, ...cells);
  }

  function turn(to) {
    first = to;
    const stop = Math.min(first + PAGE_ROWS, count);
    body.replaceChildren(...rows.slice(first, stop).map(rowElement));
    place.textContent = `${whole(first + 1)} to ${whole(stop)} of ${whole(count)}`;
    for (const button of earlier) button.disabled = first === 0;
    for (const button of later) button.disabled = stop === count;
  }

  function sort(at) {
    const { order } = columns[at];
    const sign = heads[at].ariaSort === "descending" ? 1 : -1;
    for (const head of heads) head.ariaSort = null;
    heads[at].ariaSort = sign > 0 ? "ascending" : "descending";
    // Undefined figures go last either way.
    rows.sort((a, b) => (order[a] === null) - (order[b] === null) || sign * (order[a] - order[b]) || a - b);
    turn(0);
  }

  heads[0].ariaSort = "ascending";
  const table = make("table", { className: "rows" }, make("thead", {}, make("tr", {}, ...heads)), body);
  element.append(make("div", { className: "scrolls" }, table));
  if (count > PAGE_ROWS) element.append(make("div", { className: "pager" }, place, ...earlier, ...later));
  turn(0);
}

/** Columns that come written out. `stretches` are the bars that each row stands for, if any. */
function writtenTable(element, { columns, count, stretches }) {
  const shown = columns.map(({ title, texts, order, signed, setting }) => ({
    title,
    order,
    text: (row) => texts[row],
    kind: (row) => (setting ? "setting" : signed ? tone(order[row]) : ""),
  }));
  const choose = (row) => {
    const text = columns.map(({ title, texts }) => `${title} ${texts[row]}`).join(" · ");
    announce("choose", { first: stretches[row][0], last: stretches[row][1] - 1, text, source: element });
  };
  sortableTable(element, shown, count, stretches && choose);
}
