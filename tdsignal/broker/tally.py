"""Trade many configurations at once, keeping only their running sums."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tdsignal.broker.records import ACCOUNT, BLOCK, CHUNK, DESK, KEEP, TRADE
from tdsignal.broker.rules import Rules
from tdsignal.broker.tape import Tape, frozen
from tdsignal.jit.width import WIDTH
from tdsignal.market.bars import Prices

Records = NDArray[np.void]
Votes = NDArray[np.float32]
NO_EQUITY = np.empty(0)


class Tally(NamedTuple):
    accounts: Records  # [configuration] of records.ACCOUNT
    blocks: Records  # [configuration, block] of records.BLOCK


def trade(
    tape: Tape,
    rules: Rules,
    votes: Votes,
    source: NDArray[np.intp],
    start: int,
    stop: int,
    edges: Sequence[int] | NDArray[np.intp] = (),
    *,
    detailed: bool = True,
) -> Tally:
    """Trade rows start to stop of the tape, with rules[i] acting on votes[source[i]].

    Votes before `start` are ignored, and the last position closes at the close of stop - 1.
    Blocks are cut at the rows in `edges`. Neighbouring rules that agree on spread and swap share
    the work of pricing the bars. Without `detailed` it is faster, and keeps only the sums of the
    statistics for which `needs_detail` is false.
    """
    accounts = new_accounts(len(rules), detailed)
    bounds = [start, *edges, stop]
    return Tally(accounts, advance(tape, rules, votes, source, bounds, accounts, start))


def new_accounts(count: int, detailed: bool = True) -> Records:
    """With spare ones behind them, since the kernel sums a whole vector of accounts at a time."""
    accounts = np.ndarray(count, ACCOUNT, np.zeros((count + WIDTH) * ACCOUNT.itemsize, np.uint8))
    accounts["detailed"] = detailed
    return accounts


def scratch(count: int, dtype: np.dtype[Any]) -> Records:
    """As np.empty, which takes microseconds to look through so many fields."""
    return np.ndarray(count, dtype, np.empty(count * dtype.itemsize, np.uint8))


def advance(
    tape: Tape,
    rules: Rules,
    votes: Votes,
    source: Any,
    bounds: list[int],
    accounts: Records,
    first_vote: int,
    side: int = KEEP,
    ends: bool = True,
    log: Records | None = None,
    equity: Prices = NO_EQUITY,
) -> Records:
    """Run the kernel, which checks no index, and return the blocks."""
    from tdsignal.broker.loop import run

    votes, source = frozen(votes, np.float32), frozen(source, np.intp)
    if not 0 <= bounds[0] <= bounds[-1] <= min(len(tape.bars), votes.shape[1]):
        raise ValueError("start and stop must lie within the tape and the votes")
    if bounds != sorted(bounds):
        raise ValueError("edges must rise from start to stop")
    if len(source) != len(rules) or source.view(np.uintp).max(initial=0) >= len(votes):
        raise ValueError("source must name a row of votes for each rule")
    blocks = np.zeros((len(rules), len(bounds) - 1), BLOCK)
    if log is None:
        log = scratch(CHUNK + 2, TRADE)  # for one chunk: an entry a bar, and the trade held before
    run(
        tape.columns, frozen(rules), votes, source, np.array(bounds, np.intp),
        int(first_vote), int(side), ends,
        scratch(1, DESK), accounts, blocks, log, equity,
    )  # fmt: skip
    return blocks
