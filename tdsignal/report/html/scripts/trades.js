// The trades as a list and as a scatter. Choosing one moves the chart to it.

const lots = decimals(TRADES.lotDigits);

function sideOf(row) {
  return TRADES.long[row] ? "long" : "short";
}

function chooseTrade(row, source) {
  const { entry, exit } = TRADES;
  const text =
    `Trade ${whole(TRADES.number[row])}: ${sideOf(row)} ${lots(TRADES.lots[row])} lots ` +
    `at ${price(entry.price[row])} on ${moment(entry.time[row])}, ` +
    `closed by ${TRADES.reasons[TRADES.reason[row]]} at ${price(exit.price[row])} ` +
    `on ${moment(exit.time[row])}, for ${gain(TRADES.profit[row])}.`;
  announce("choose", { first: entry.bar[row], last: exit.bar[row], text, source });
}

function tradeList(element) {
  const { entry, exit } = TRADES;
  const column = (title, order, format, kind) => ({ title, order, kind, text: (row) => format(order[row], row) });
  const columns = [
    column("#", TRADES.number, whole),
    column("Side", TRADES.long, (_, row) => sideOf(row), (row) => (TRADES.long[row] ? "buy" : "sell")),
    column("Profit", TRADES.profit, gain, (row) => tone(TRADES.profit[row])),
    column("Opened", entry.time, moment),
    column("Closed", exit.time, moment),
    column("Bars", exit.bar.map((bar, row) => bar - entry.bar[row]), whole),
    column("Lots", TRADES.lots, lots),
    column("Entry", entry.price, price),
    column("Exit", exit.price, price),
    column("Reason", TRADES.reason, (code) => TRADES.reasons[code]),
    column("Costs", TRADES.costs, money),
    column("MAE", TRADES.mae, money),
    column("MFE", TRADES.mfe, money),
  ];
  sortableTable(element, columns, TRADES.count, (row) => chooseTrade(row, element));
}

function excursions(element) {
  dotPlot(element, TRADES.mae, TRADES.mfe, ["MAE: furthest against", "MFE: furthest in favour"], {
    rooted: true,
    colour: (row) => (TRADES.profit[row] > 0 ? "good" : "bad"),
    find: (row) => ({
      text: `Trade ${whole(TRADES.number[row])}, ${sideOf(row)}: ${gain(TRADES.profit[row])}`,
      act: () => chooseTrade(row, element),
    }),
  });
}
