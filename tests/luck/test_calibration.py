"""Short runs of benchmarks/calibration.py, on other seeds than its own."""

import numpy as np
import pytest

from benchmarks.calibration import CASES, COMMANDS, RARELY, edges, permuted, summaries


@pytest.mark.parametrize("name", [name for name, case in CASES.items() if case.goal == RARELY])
def test_a_series_without_an_edge_is_seldom_called_one(name):
    found = summaries(CASES[name]._replace(bars=2_400), COMMANDS, range(5))
    runs = [summary for command in found.values() for summary in command]
    assert sum(summary["trades"] >= 30 for summary in runs) >= 10
    assert edges(runs) <= 0.05


def test_planted_momentum_is_found_by_every_command():
    commands = {name: command for name, command in COMMANDS.items() if "eager" not in name}
    for name, runs in summaries(CASES["momentum 0.15"], commands, range(3)).items():
        assert edges(runs) == 1, name


def test_permutations_tell_a_pattern_from_drift():
    def p_values(name, bars, series):
        case = CASES["drift, no costs"]._replace(series=name, bars=bars)
        (runs,) = summaries(case, {"sweep": permuted}, range(series)).values()
        return np.array([summary["permutation_p_value"] for summary in runs])

    assert 0.35 < p_values("drift", 1_000, 16).mean() < 0.7
    assert list(p_values("momentum", 6_000, 2)) == [0.05, 0.05]
