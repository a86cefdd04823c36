import numpy as np
import pandas as pd
import pytest

import tdsignal
from benchmarks.series import bars_from_moves, random_bars
from tests.learner import formulas
from tests.learner.running import alone, settings


@pytest.mark.parametrize("policy", ["on", "off"])
@pytest.mark.parametrize("markov", ["weighted", "off"])
def test_the_preset_matches_the_listing_on_real_bars(shared, policy, markov):
    vectors = pd.read_csv(shared / "design/article_vectors.csv", parse_dates=["time"])
    expected = vectors[(vectors.policy == policy) & (vectors.markov == markov)]
    signals = tdsignal.backtest(
        shared / "market/GBPUSD_1h.csv.gz",
        **{
            "preset": "article",
            "policy": policy,
            "markov": markov,
            "start": 2022,
            "end": "2022-01",
        },
    ).signals.dropna()[: len(expected)]
    assert len(expected) == 291
    assert signals.index.tolist() == expected.time.tolist()
    assert signals.state.tolist() == expected.state.tolist()
    assert signals.projected.tolist() == expected.projected.tolist()
    assert signals.value.to_numpy() == pytest.approx(expected.value.to_numpy(), abs=1e-6)


def test_the_first_bars_by_hand():
    # Scale 2. Changes +2 -1 +3 -1 +2 give the states 6, 0, 6, 0 from bar 2 on; each window holds
    # one transition, so the projected cell is the newest state: 0, 6, 0.
    # Bar 3: r = 1, and the old cell 0 moves to 0.5 * 1. Bar 4: r = 0 and P(6|0) = 1, so cell 0
    # moves by 0.5 * (0.5 * 0.5 - 0.5) to 0.375, which bar 5 reads.
    bars = bars_from_moves(np.array([0, 2, -1, 3, -1, 2.0]))
    _, journal, critic = alone(bars, settings(preset="article", scale=2, alpha=0.5))
    assert journal["state"].tolist() == [-1, -1, -1, 0, 6, 0]
    assert journal["projected"][3:].tolist() == [0, 6, 0]
    assert journal["value"][3:].tolist() == [0, 0, 0.375]
    assert critic["q_sa"][6, :, 0].tolist() == [0.5] * 3


def test_two_networks_vote_and_learn_the_last_move():
    chosen = settings(preset="article", learning_rate=0.3, hidden=3)
    bars = random_bars(80, seed=5)
    votes, journal, _ = alone(bars, chosen)
    stream = formulas.draws(chosen.seed, 0)
    networks = [formulas.Network(chosen, stream) for _ in range(2)]
    inputs = np.zeros(3)
    for bar in range(9, len(bars)):
        label = 1 - int(np.sign(bars.close[bar] - bars.close[bar - 1]))
        for net in networks:
            net.descend(lambda net=net, x=inputs, y=label: -np.log(net.odds(x)[y]), 0.3)
        cell = journal["projected"][bar]
        inputs = np.array([cell % 3, journal["value"][bar], cell // 3])
        buyer, seller = (net.odds(inputs) for net in networks)
        assert journal["p_buy"][bar] == pytest.approx((buyer[0] + seller[0]) / 2, abs=1e-4)
        assert votes[bar] == 100 * (buyer.argmax() == 0) - 100 * (seller.argmax() == 2)
    assert {-100, 100} <= set(votes)
