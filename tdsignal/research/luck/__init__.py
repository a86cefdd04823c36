"""Skill or luck: the tests of a result, and the verdict that they add up to."""

from tdsignal.research.luck.evidence import judge
from tdsignal.research.luck.permutation import FEWEST_PERMUTATIONS, shuffled
from tdsignal.research.luck.search import SearchLuck, judge_search
from tdsignal.research.luck.sharpe import deflated_sharpe, probabilistic_sharpe
from tdsignal.research.luck.splits import BLOCKS, Overfitting, overfitting
from tdsignal.research.luck.verdict import Luck, Verdict

__all__ = [
    "BLOCKS",
    "FEWEST_PERMUTATIONS",
    "Luck",
    "Overfitting",
    "SearchLuck",
    "Verdict",
    "deflated_sharpe",
    "judge",
    "judge_search",
    "overfitting",
    "probabilistic_sharpe",
    "shuffled",
]
