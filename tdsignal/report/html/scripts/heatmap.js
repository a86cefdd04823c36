// A sweep's scores over any two of its settings.

function heatMap(element, { axes, pairs, better }) {
  const menu = (names, selectedIndex) =>
    Object.assign(make("select", {}, ...names.map((name) => make("option", {}, name))), { selectedIndex });
  const names = axes.map((axis) => axis.name);
  const [down, across, figure] = [menu(names, 0), menu(names, 1), menu(["mean", "best"], 0)];
  const table = make("table", { className: "heat" });
  let shown = [0, 1];

  /** A score's tone and shade: by its sign where that means something, or else by its standing. */
  function shading({ order, signed }) {
    const scores = order.filter((score) => score !== null).map((score) => score * better);
    const [low, high] = [lowest(scores), highest(scores)];
    return signed
      ? (score) => [tone(score), Math.abs(score) / (Math.max(-low, high) || 1)]
      : (score) => ["", (score * better - low) / (high - low || 1)];
  }

  function draw() {
    // Picking the setting that the other menu shows swaps the two.
    if (down.selectedIndex === across.selectedIndex) [across.selectedIndex, down.selectedIndex] = shown;
    shown = [down.selectedIndex, across.selectedIndex];
    const [rows, columns] = shown.map((axis) => axes[axis]);
    const pair = pairs[shown.toSorted((a, b) => a - b).join()];
    const scores = pair[figure.value];
    const shade = shading(scores);

    const cell = (row, column) => {
      const at = shown[0] < shown[1] ? row * columns.labels.length + column : column * rows.labels.length + row;
      if (!pair.counts[at]) return make("td", { className: "blank" });
      const [className, strength] = shade(scores.order[at]);
      const title = `The ${figure.value} of ${whole(pair.counts[at])}`;
      return make("td", { className, title, style: `--shade: ${strength}` }, scores.texts[at]);
    };
    const head = (label) => make("th", {}, label);
    table.style.setProperty("--columns", columns.labels.length);
    table.replaceChildren(
      make("tr", {}, head(`${rows.name} ↓ ${columns.name} →`), ...columns.labels.map(head)),
      ...rows.labels.map((label, row) => make("tr", {}, head(label), ...columns.labels.map((_, at) => cell(row, at)))),
    );
  }

  const menus = Object.entries({ Down: down, Across: across, Show: figure });
  const labels = menus.map(([text, select]) => make("label", {}, text, select));
  element.append(make("div", { className: "menus", onchange: draw }, ...labels));
  element.append(make("div", { className: "scrolls" }, table));
  draw();
}
