// List the sections, and bring each widget to life.

const WIDGETS = {
  account: accountChart,
  learning: learningChart,
  trades: tradeList,
  table: writtenTable,
  heatmap: heatMap,
  excursions,
  histogram,
  interval,
  scatter,
};

for (const { id, dataset } of document.querySelectorAll("section")) {
  document.getElementById("contents").append(make("a", { href: `#${id}` }, dataset.title));
}

for (const element of document.querySelectorAll("[data-widget]")) {
  // Each in a task of its own, so that the top of the page shows early, and one that fails
  // leaves the others standing.
  setTimeout(() => WIDGETS[element.dataset.widget](element, readJson(element.firstElementChild)));
}
