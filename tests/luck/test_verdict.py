import json
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from tdsignal.research.luck.search import judge_search
from tdsignal.research.luck.sharpe import Moments
from tdsignal.research.luck.verdict import Luck

# One year with an annual Sharpe ratio of 4.
WINNER = Luck(
    sharpe_low=2.0,
    sharpe_high=6.0,
    confirmable_sharpe=1.96,
    timing_sharpe=5.0,
    shift_p_value=0.0002,
    break_even_spread=4.0,
    break_even_unit="pips",
    stressed_profit=800.0,
    profit_without_rollover=700.0,
    start_share=0.9,
    trades=300,
    net_profit=1000.0,
    wiped_out=False,
    bars_per_year=6400.0,
    moments=Moments(4 / 80, 6400, 0.0, 3.0),
    shifted_sharpes=np.zeros(3),
)
LOSER = {"sharpe_low": -3.0, "sharpe_high": 0.99}


@pytest.mark.parametrize(
    ("change", "verdict", "words"),
    [
        ({}, "edge", "between 2.00 and 6.00"),
        ({"profit_without_rollover": None}, "edge", "p < 0.001"),
        ({"trades": 30}, "edge", "1.5x"),
        ({"trades": 29}, "inconclusive", "only 29 trades"),
        ({"trades": 0, **LOSER}, "inconclusive", "no trades"),
        ({"sharpe_low": 0.0}, "inconclusive", "below 1.96"),
        ({"sharpe_low": -3.0, "sharpe_high": 1.0}, "inconclusive", "could be luck"),
        (LOSER, "no edge", "beats chance (p < 0.001), but not its costs"),
        ({**LOSER, "wiped_out": True}, "no edge", "whole account"),
        ({"net_profit": -5.0}, "inconclusive", "Trade smaller"),
        ({"shift_p_value": 0.01}, "inconclusive", "drift"),
        ({"shift_p_value": 0.3, "sharpe_low": 0.2, "sharpe_high": 0.8}, "no edge", "p = 0.300"),
        ({"shift_p_value": None}, "inconclusive", "timing"),
        ({"stressed_profit": 0.0}, "inconclusive", "gone at 1.5x"),
        ({"profit_without_rollover": -1.0}, "inconclusive", "rollover"),
        ({"start_share": 0.49}, "inconclusive", "makes 49% as much"),
        ({"start_share": None}, "edge", "1.5x"),
    ],
)
def test_each_part_of_the_rule(change, verdict, words):
    luck = replace(WINNER, **change)
    assert luck.verdict == verdict
    assert words in luck.reason


@pytest.mark.parametrize(
    ("search", "verdict", "words"),
    [
        ({"trials": 20}, "edge", "best of 20 trials"),
        ({"trials": 1000}, "inconclusive", "about 3.26 by luck"),
        ({"trials": 20, "holdout_return_pct": 0.1}, "edge", "profits in the holdout"),
        ({"trials": 20, "holdout_return_pct": -2.0}, "inconclusive", "-2.00% in the holdout"),
        ({"trials": 20, "score": 4, "shuffled_scores": [1] * 19}, "edge", "shuffled bars"),
        ({"trials": 20, "score": 4, "shuffled_scores": [1] * 18 + [5]}, "inconclusive", "0.100"),
    ],
)
def test_each_part_of_the_rule_for_a_search(search, verdict, words):
    luck = judge_search(WINNER, **search)
    assert luck.verdict == luck.summary()["verdict"] == verdict
    assert words in luck.reason


def test_a_search_does_not_pass_off_drift_and_lucky_timing_as_skill():
    rides_the_drift = replace(WINNER, timing_sharpe=3.0, shift_p_value=0.0014)
    assert judge_search(rides_the_drift, 1).verdict == "edge"
    luck = judge_search(rides_the_drift, 20)
    assert luck.deflated_sharpe > 0.95
    assert luck.search_shift_p_value == approx(1 - 0.99865**20, abs=1e-4)
    assert luck.verdict == "inconclusive"


def test_an_unproven_winner_is_set_against_the_luckiest_trial():
    unproven = replace(WINNER, sharpe_low=-1.5, sharpe_high=2.2, moments=Moments(0.004, 6000, 0, 3))
    assert "could be luck or a real edge" in judge_search(unproven, 1).reason
    luck = judge_search(unproven, 2000)
    assert luck.verdict == "inconclusive"
    assert "the best of 2,000 trials reaches about 3.5" in luck.reason


def test_a_search_cannot_rescue_a_loser():
    assert judge_search(replace(WINNER, **LOSER), 1, holdout_return_pct=5.0).verdict == "no edge"


def test_summaries_are_plain_json():
    idle = replace(WINNER, trades=0, moments=None, timing_sharpe=None, shift_p_value=None)
    for luck in (WINNER, judge_search(WINNER, 5), judge_search(idle, 5)):
        assert json.loads(json.dumps(luck.summary(), allow_nan=False)) == luck.summary()
    assert judge_search(idle, 5).summary()["deflated_sharpe"] is None
