"""The kernel that walks accounts through the bars, a chunk at a time."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tdsignal.broker.events import play_end, play_open, play_rest, take_over
from tdsignal.broker.fills import assess_risk
from tdsignal.broker.quiet import hold, wait
from tdsignal.broker.quotes import fetch, quote, quoted_alike, smaller
from tdsignal.broker.records import CHUNK, KEEP, ZERO
from tdsignal.broker.running import count_blocks, count_details, count_equity, open_account
from tdsignal.broker.tape import Columns
from tdsignal.jit.compiler import kernel, routine
from tdsignal.jit.records import Record, Table, after, view
from tdsignal.jit.width import WIDTH

Array = NDArray[Any]
NO_VOTE = math.nan  # compares false with every threshold
AT_START, AT_END = np.array([-1, 1], np.intp)


@kernel
def run(
    tape: Columns, rule_array: Array, votes: Array, source: Array, bounds: Array,
    first_vote: int, side: int, ends: bool,
    desk_array: Array, account_array: Array, block_array: Array, log_array: Array, equity: Array,
) -> None:  # fmt: skip
    """Trade bars bounds[0] to bounds[-1], and sum a block between each two bounds.

    Zeroed accounts are opened, others carry on, and all first move to `side`. Where `equity` is
    not empty, the one account's equity and trades are recorded. If not, chunks reuse the log.
    """
    desk, rules = view(desk_array)[0], view(rule_array)
    accounts, blocks = view(account_array), view(block_array)
    count, block_count, recording = len(source), len(bounds) - 1, len(equity) > 0
    desk.first_vote, desk.side_to_take = first_vote, side
    for k in range(count):
        if not accounts[k].deposit:
            open_account(accounts[k], rules[k])

    for block in range(block_count):
        start, stop = bounds[block], bounds[block + 1]
        count_blocks(after(blocks, block), block_count, accounts, count, start, AT_START)
        for first in range(start, stop, CHUNK):
            desk.first, desk.bars = first, smaller(CHUNK, stop - first)
            desk.ends = ends and first + desk.bars == bounds[block_count]
            fetch(desk, tape)
            for k in range(count):
                rule, account, lane = rules[k], accounts[k], k % WIDTH
                if k == 0 or not quoted_alike(rule, rules[k - 1]):
                    quote(desk, rule)
                log, balance = after(view(log_array), account.trades * recording), account.balance
                _walk(desk, rule, account, log, desk.equity[lane], votes[source[k]])
                count_details(account, log, tape.time, balance)
                if lane == WIDTH - 1 or k == count - 1:
                    count_equity(desk, after(accounts, k - lane))
            desk.side_to_take = KEEP
            for i in range(desk.bars * recording):
                equity[first - bounds[0] + i] = desk.equity[0][i]
        count_blocks(after(blocks, block), block_count, accounts, count, stop, AT_END)


@routine
def _walk(
    desk: Record, rule: Record, account: Record, log: Table, equity: Table, votes: Array
) -> None:
    """One account through one chunk. Quiet bars are skimmed, and the others played in full."""
    lag = desk.first - 1 - rule.delay  # bar i of the chunk acts on votes[lag + i]
    voted_from = desk.first_vote - lag
    skim_to = smaller(desk.bars, len(votes) - WIDTH - lag)  # so that no vector passes the last vote
    account.logged = 0
    if account.side:
        assess_risk(desk, account)
    if desk.side_to_take != KEEP:
        take_over(desk, rule, account, log, votes[lag] if voted_from <= 0 else NO_VOTE)

    i, near_level = ZERO, False
    while i < desk.bars:
        vote = votes[np.uintp(lag + i)] if i >= voted_from else NO_VOTE
        play_open(desk, rule, account, log, i, vote)
        opened = i
        if voted_from <= i < skim_to and not (near_level or account.order_side):
            if account.side:
                i, near_level = hold(desk, rule, account, equity, votes, lag, i, skim_to)
            else:
                i = wait(desk, rule, account, equity, votes, lag, i, skim_to)
        if i == opened:
            equity[i] = play_rest(desk, rule, account, log, i)
            i, near_level = i + 1, False

    account.held = account.side
    if desk.ends:
        equity[i - 1] = play_end(desk, rule, account, log, i - 1)
