// The learner over time: each state's value, the odds of each action, and the TD error.

/** Each state's Q_V as it was at that state's latest visit, and NaN before its first. */
function valuesByState({ names, state, value }) {
  return names.map((_, number) => {
    let latest = NaN;
    return value.map((seen, point) => (state[point] === number ? (latest = seen) : latest));
  });
}

function learningChart(element, learnt) {
  const { names, state, value, buy, sell, error } = learnt;
  const share = (part) => `${whole(100 * part)}%`;
  const precise = decimals(3, { signDisplay: "exceptZero" });
  const curves = valuesByState(learnt).map((last, number) => line({ last }, `state-${number}`, 1.3));

  const valueLegend = (_, stop) => {
    const now = state[stop - 1];
    return [now < 0 ? key("Q_V", "not begun") : key(`Q_V of a ${names[now]}`, precise(value[stop - 1]), `state-${now}`)];
  };
  const oddsLegend = (first, stop) => {
    const [buys, sells] = [mean(buy, first, stop), mean(sell, first, stop)];
    const holds = Math.max(1 - buys - sells, 0);
    return [key("Odds of buy", share(buys), "buy"), key("hold", share(holds), "rule"), key("sell", share(sells), "sell")];
  };
  const errorLegend = (_, stop) => [key("TD error", precise(error.last[stop - 1]), "held")];
  const oddsFormat = (part) => (part < 0 || part > 1 ? "" : share(part));

  new Timeline(element, "Learning over time", [
    { share: 4.5, format: brief, step: 0.001, painters: [level(0), ...curves], legend: valueLegend },
    { share: 2.8, format: oddsFormat, step: 0.01, range: [0, 1], painters: [odds(buy, sell)], legend: oddsLegend },
    { share: 2.4, format: brief, step: 0.01, painters: [spikes(error, "held", 0.7)], legend: errorLegend },
  ]);
  const keys = names.map((name, number) => key(name, "", `state-${number}`));
  element.append(make("div", { className: "keys" }, ...keys));
}
