"""The policy network, 3-9-3 by default: hidden layers, then softmax over buy, hold and sell."""

import math

from tdsignal.jit.compiler import inline, routine
from tdsignal.jit.lanes import Lanes, fma, in_lanes, larger, where
from tdsignal.jit.records import Record, Table
from tdsignal.learner.layout import ARTICLE, BY_ADVANTAGE, RELU, SIGMOID
from tdsignal.learner.maths import Triple, dot, exp, get, put, uniform
from tdsignal.learner.states import BUY, HOLD, SELL

HOLD_BIAS = 3.0  # so that an untrained network holds
ENTROPY = 0.01  # its weight beside the advantage, which keeps the logits within bounds
MAX_LOGIT = 1e4  # a network past this has diverged

Network = tuple[Record, Table, Table]  # its output layer, hidden units and links


@inline
def _activate(kind: int, total: Lanes) -> Lanes:
    if kind == RELU:
        return larger(0.0, total)
    if kind == SIGMOID:
        return 1.0 / (1.0 + exp(-total))
    return 2.0 / (1.0 + exp(-2.0 * total)) - 1.0


@inline
def _slope(kind: int, output: Lanes) -> Lanes:
    """The activation's derivative, from its output."""
    if kind == RELU:
        return where(output > 0.0, 1.0, 0.0)
    if kind == SIGMOID:
        return fma(-output, output, output)
    return fma(-output, output, 1.0)


@inline
def _add_scaled(weights: Table, values: Triple, factor: Lanes) -> None:
    for index in range(3):
        weights[index] = fma(factor, values[index], weights[index])


@routine
def forward(design: Record, network: Network, inputs: Triple) -> Triple:
    """Set each unit's output and the odds, and return the logits."""
    for index in range(design.layer_starts[1]):
        _fire(design.activation, network[1][index], inputs)
    return _finish_forward(design, network)


@inline
def _fire(kind: int, unit: Record, inputs: Triple) -> None:
    unit.output = _activate(kind, dot(unit.w_in, inputs, unit.bias))


@inline
def _finish_forward(design: Record, network: Network) -> Triple:
    """From the first layer's outputs on. The odds are NaN once the network has diverged."""
    output, units, links = network
    starts, layers = design.layer_starts, design.layers
    if layers > 1:
        _forward_through_links(design, units, links)
    buy, hold, sell = get(output.bias)
    for index in range(starts[layers - 1], starts[layers]):
        unit = units[index]
        buy = fma(unit.w_out[BUY], unit.output, buy)
        hold = fma(unit.w_out[HOLD], unit.output, hold)
        sell = fma(unit.w_out[SELL], unit.output, sell)

    logits, top = (buy, hold, sell), larger(buy, larger(hold, sell))
    buy, hold, sell = exp(buy - top), exp(hold - top), exp(sell - top)
    share = where(abs(top) < MAX_LOGIT, 1.0, math.nan) / (buy + hold + sell)
    put(output.odds, (buy * share, hold * share, sell * share))
    return logits


@routine
def _forward_through_links(design: Record, units: Table, links: Table) -> None:
    starts, link = design.layer_starts, 0
    for layer in range(1, design.layers):
        for index in range(starts[layer], starts[layer + 1]):
            total = units[index].bias
            for source in range(starts[layer - 1], starts[layer]):
                total = fma(links[link].weight, units[source].output, total)
                link += 1
            units[index].output = _activate(design.activation, total)


@inline
def step_and_forward(
    design: Record, network: Network, earlier: Triple, push: Triple, inputs: Triple
) -> None:
    """One gradient step after a forward pass on `earlier`, then a forward pass on `inputs`.

    `push` is -rate * d(loss)/d(logit). The first layer does both in one visit to each unit.
    """
    output, units, links = network
    starts, kind, layers = design.layer_starts, design.activation, design.layers
    _add_scaled(output.bias, push, 1.0)
    if layers > 1:
        for index in range(starts[layers - 1], starts[layers]):
            units[index].error = _step_out(kind, units[index], push)
        _backward_through_links(design, units, links)
    for index in range(starts[1]):
        unit = units[index]
        error = unit.error if layers > 1 else _step_out(kind, unit, push)
        _add_scaled(unit.w_in, earlier, error)
        unit.bias += error
        _fire(kind, unit, inputs)
    _finish_forward(design, network)


@inline
def _step_out(kind: int, unit: Record, push: Triple) -> Lanes:
    """Move a last-layer unit's output weights, and return the push on its own total."""
    error = dot(unit.w_out, push, 0.0) * _slope(kind, unit.output)
    _add_scaled(unit.w_out, push, unit.output)
    return error


@routine
def _backward_through_links(design: Record, units: Table, links: Table) -> None:
    starts, first_link = design.layer_starts, design.links
    for layer in range(design.layers - 1, 0, -1):
        sources = starts[layer] - starts[layer - 1]
        first_link -= sources * (starts[layer + 1] - starts[layer])
        for offset in range(sources):
            source, link = units[starts[layer - 1] + offset], first_link + offset
            error = in_lanes(0.0)
            for index in range(starts[layer], starts[layer + 1]):
                error = fma(links[link].weight, units[index].error, error)
                links[link].weight = fma(units[index].error, source.output, links[link].weight)
                link += sources
            source.error = error * _slope(design.activation, source.output)
        for index in range(starts[layer], starts[layer + 1]):
            units[index].bias += units[index].error


@inline
def _toward_label(lesson: Record, odds: Table) -> Triple:
    """The logits' step down the cross-entropy."""
    label, rate = lesson.target, lesson.rate
    return (
        rate * (label[BUY] - odds[BUY]),
        rate * (label[HOLD] - odds[HOLD]),
        rate * (label[SELL] - odds[SELL]),
    )


@inline
def _toward_advantage(lesson: Record, logits: Triple) -> Triple:
    """The natural gradient of the expected advantage plus ENTROPY times the policy's entropy.

    The plain gradient vanishes for an unlikely action, so a network that holds would go on holding.
    """
    buy = fma(-ENTROPY, logits[BUY], lesson.target[BUY])
    hold = fma(-ENTROPY, logits[HOLD], lesson.target[HOLD])
    sell = fma(-ENTROPY, logits[SELL], lesson.target[SELL])
    mean, rate = (buy + hold + sell) * (1 / 3), lesson.rate
    return rate * (buy - mean), rate * (hold - mean), rate * (sell - mean)


@routine
def study(design: Record, network: Network, lessons: Table, count: int, which: int) -> None:
    """For each lesson, step toward its target on earlier inputs, then answer its own.

    The last forward pass used those earlier inputs and today's weights, so it is not repeated.
    """
    output = network[0]
    earlier = get(output.inputs)
    for index in range(count):
        lesson = lessons[index]
        if design.label == BY_ADVANTAGE:
            earlier = get(lesson.earlier_inputs)
            push = _toward_advantage(lesson, forward(design, network, earlier))
        else:
            push = _toward_label(lesson, output.odds)
        step_and_forward(design, network, earlier, push, get(lesson.inputs))
        put(lesson.odds[which], get(output.odds))
        earlier = get(lesson.inputs)
    put(output.inputs, earlier)


@inline
def _first_weight(pack: Record, limit: float) -> Lanes:
    return fma(uniform(pack), 2 * limit, -limit)


@routine
def initialise(design: Record, network: Network, pack: Record) -> None:
    """Draw the first weights from the pack's seeds: Glorot's for the article and between layers."""
    output, units, links = network
    starts, layers, article = design.layer_starts, design.layers, design.preset == ARTICLE
    limit_in = math.sqrt(6 / (3 + starts[1])) if article else 1.0
    limit_out = math.sqrt(6 / (3 + starts[layers] - starts[layers - 1])) if article else 0.1
    for index in range(design.units):
        units[index].bias = 0.0
        for weight in range(3):
            units[index].w_in[weight] = _first_weight(pack, limit_in)
            units[index].w_out[weight] = _first_weight(pack, limit_out)
    link = 0
    for layer in range(1, layers):
        sources, size = starts[layer] - starts[layer - 1], starts[layer + 1] - starts[layer]
        for _ in range(sources * size):
            links[link].weight = _first_weight(pack, math.sqrt(6 / (sources + size)))
            link += 1
    for index in range(3):
        output.bias[index] = HOLD_BIAS if index == HOLD and not article else 0.0
        output.inputs[index] = 0.0
    forward(design, network, get(output.inputs))
