"""The default learner read plainly from docs/algorithm.md: float64, one at a time."""

import math
from itertools import pairwise

import numpy as np

POSITIONS = (1, 0, -1)
WORD = 2**32 - 1


def draws(seed, purpose):
    """Uniform numbers from xorshift32, started by SplitMix64's mixer."""
    word = (2 * seed + purpose + 1) * 0x9E3779B97F4A7C15 % 2**64
    word = (word ^ word >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    word = (word ^ word >> 27) * 0x94D049BB133111EB % 2**64
    word = max(word >> 32, 1)
    while True:
        word ^= word << 13 & WORD
        word ^= word >> 17
        word ^= word << 5 & WORD
        yield (word >> 9) / 2**23


class Network:
    def __init__(self, s, stream):
        sizes, article = [int(size) for size in s.hidden.split("x")], s.preset == "article"

        def uniform(*shape):
            return 2 * np.array([next(stream) for _ in range(math.prod(shape))]).reshape(shape) - 1

        ends = uniform(sum(sizes), 3, 2)
        first = ends[: sizes[0], :, 0] * (math.sqrt(6 / (3 + sizes[0])) if article else 1)
        last = ends[-sizes[-1] :, :, 1].T * (math.sqrt(6 / (3 + sizes[-1])) if article else 0.1)
        pairs = pairwise(sizes)
        self.weights = [first, *(uniform(b, a) * math.sqrt(6 / (a + b)) for a, b in pairs), last]
        self.biases = [np.zeros(len(weights)) for weights in self.weights]
        self.biases[-1][1] = 0 if article else 3
        self.activation = {
            "sigmoid": lambda x: 1 / (1 + np.exp(-x)),
            "tanh": np.tanh,
            "relu": lambda x: np.where(x > 0, x, 0),
        }[s.activation]

    def logits(self, inputs):
        for weights, bias in zip(self.weights[:-1], self.biases, strict=False):
            inputs = self.activation(weights @ inputs + bias)
        return self.weights[-1] @ inputs + self.biases[-1]

    def odds(self, inputs):
        powers = np.exp(self.logits(inputs))
        return powers / powers.sum()

    def descend(self, loss, rate):
        """One step down the gradient, found by finite differences and not by backpropagation."""
        steps, nudge = [], 1e-6
        for values in (*self.weights, *self.biases):
            slope = np.zeros(values.shape)
            for at in np.ndindex(values.shape):
                kept = values[at]
                values[at] = kept + nudge
                above = loss()
                values[at] = kept - nudge
                slope[at] = (above - loss()) / (2 * nudge)
                values[at] = kept
            steps.append((values, slope))
        for values, slope in steps:
            values -= rate * slope


class Critic:
    def __init__(self, s):
        self.s, self.stream = s, draws(s.seed, 1)
        self.q_v, self.q_sa, self.visits = np.zeros(9), np.zeros((9, 3)), np.zeros(9)
        self.mean, self.drift, self.step = np.zeros(9), np.zeros(9), np.zeros(9)
        self.trace_v, self.trace_sa = np.zeros(9), np.zeros((9, 3, 3))
        self.surprise = self.doubt = self.calm = self.restarts = 0
        self.states, self.history = [], []

    def scheduled(self, schedule, rate):
        age = {"constant": 0, "decay": len(self.states), "adaptive": self.calm}[schedule]
        return rate / math.sqrt(1 + age / 1000)

    def error(self, state):
        return math.sqrt(max(self.s.alpha / 2, 1 / (self.visits[state] + 1)))

    def label(self, state, cost):
        long, flat, short = self.q_sa[state]
        if max(long, short) - flat <= cost + self.s.caution * self.error(state):
            return 1
        return 0 if long >= short else 2

    def visit(self, state):
        self.visits[state] += 1
        if self.s.alpha_schedule == "constant":
            return self.s.alpha
        return max(self.s.alpha, 1 / (self.visits[state] + 20))

    def worths(self, state, cost):
        """[held, taken]"""
        return self.q_sa[state] - cost * np.abs(np.subtract.outer(POSITIONS, POSITIONS))

    def learn(self, z, cost):
        """From the transition between the last two states. Returns the TD error."""
        s, (state, after) = self.s, self.states[-2:]
        window = np.array(self.states[-(s.markov_window or 10**9) - 1 :])
        odds = np.bincount(window[1:][window[:-1] == state], minlength=9)
        odds = odds / odds.sum()
        draw, epsilon = next(self.stream), self.scheduled(s.epsilon_schedule, s.epsilon)

        def greedy(x):
            return np.array([1, 0, 2])[self.worths(x, cost)[:, [1, 0, 2]].argmax(axis=1)]

        def behaviour(x):
            return np.full(3, int(3 * draw / epsilon)) if draw < epsilon else greedy(x)

        policy = behaviour if s.policy == "on" else greedy

        def onward(x):
            return self.worths(x, cost)[range(3), policy(x)]

        weight = odds[after] if s.markov == "weighted" else 1
        ahead = odds @ self.q_v if s.markov == "expected" else weight * self.q_v[after]
        value, rewards = z + s.gamma * ahead, np.multiply(POSITIONS, z)
        worth = rewards + s.gamma * weight * onward(after)
        predicted, td_error = self.q_v[state], value - self.q_v[state]

        if s.method == "dp":
            self.mean[state] += self.visit(state) * (z - self.mean[state])
            self.q_v[state] = self.mean[state] + s.gamma * ahead
            chances = odds if s.markov == "expected" else weight * np.eye(9)[after]
            later = sum(chance * onward(x) for x, chance in enumerate(chances))
            self.q_sa[state] = np.multiply(POSITIONS, self.mean[state]) + s.gamma * later
        elif s.method == "lambda":
            self.step[state] = self.visit(state)
            self.trace_v[state] += 1
            self.trace_sa[state] += np.eye(3)
            self.q_v += self.step * self.trace_v * td_error
            self.q_sa += self.step[:, None] * (self.trace_sa @ (worth - self.q_sa[state]))
            survives = np.ones(3) if s.policy == "on" else behaviour(after) == greedy(after)
            moves = np.eye(3)[behaviour(after)] * survives[:, None]
            self.trace_v *= s.gamma * s.trace_decay
            self.trace_sa = s.gamma * s.trace_decay * self.trace_sa @ moves
        else:
            self.history.append((state, z, cost, policy(after)))
            self.learn_from_history(value, worth)
        self.watch(state, predicted, td_error)
        return td_error

    def learn_from_history(self, last_value, last_worth):
        s = self.s
        depth = {"td0": 1, "nstep": s.n_steps, "mc": s.episode_bars}[s.method]
        if len(self.history) < depth:
            return
        for first in reversed(range(depth)) if s.method == "mc" else [0]:
            value, worth, held = 0, np.zeros(3), np.arange(3)
            for k, (_, z, cost, taken) in enumerate(self.history[first:-1]):
                value += s.gamma**k * z
                worth += s.gamma**k * ((1 - held) * z - s.gamma * cost * abs(taken[held] - held))
                held = taken[held]
            far, state = s.gamma ** (depth - 1 - first), self.history[first][0]
            step = self.visit(state)
            self.q_v[state] += step * (value + far * last_value - self.q_v[state])
            self.q_sa[state] += step * (worth + far * last_worth[held] - self.q_sa[state])
        self.history = [] if s.method == "mc" else self.history[1:]

    def watch(self, state, predicted, td_error):
        def weighed(evidence, shift):
            return max(evidence + (td_error**2 - (td_error - shift) ** 2) / 2, 0)

        self.surprise = weighed(self.surprise, self.drift[state])
        self.drift[state] += 0.01 * (td_error - self.drift[state])
        if abs(predicted) * math.sqrt(self.visits[state]) > 2.5:
            self.doubt = weighed(self.doubt, -predicted)
        self.calm += 1
        if len(self.states) % 32 == 0 and max(self.surprise, self.doubt) > 8:
            self.surprise = self.doubt = self.calm = self.drift[:] = 0
            self.restarts += 1
            if self.s.alpha_schedule == "adaptive":
                self.visits[:] = self.q_v[:] = self.q_sa[:] = self.mean[:] = 0


def run(s, close, costs):
    """Each bar's state, Q_V and odds, from the first that has a state; and the critic."""
    critic, network, variance, seen, rows = Critic(s), Network(s, draws(s.seed, 0)), 0.0, [], []
    for t in range(1, len(close)):
        move, before = close[t] - close[t - 1], math.sqrt(variance)
        variance += max(1 / t, 0.01) * (move**2 - variance)
        if t < s.scale:
            continue
        band, cost = s.flat_band * math.sqrt(variance), costs[t] / math.sqrt(variance)
        trend = (close[t] - close[t - s.scale]) / math.sqrt(s.scale)
        row, column = (0 if x > band else 2 if x < -band else 1 for x in (move, trend))
        critic.states.append(state := 3 * row + column)
        if seen:
            seen[-1]["td_error"] = critic.learn(np.clip(move / before, -4, 4), cost)
            if s.head == "network":
                _train(s, network, critic, seen, move, cost)
        inputs = np.array(
            [row - 1, np.clip(critic.q_v[state] / critic.error(state), -4, 4), column - 1]
        )
        seen.append({"inputs": inputs, "value": critic.q_v[state], "cost": cost})
        odds = network.odds(inputs) if s.head == "network" else np.eye(3)[critic.label(state, cost)]
        rows.append((state, critic.q_v[state], *odds))
    return np.array(rows), critic


def _train(s, network, critic, seen, move, cost):
    rate = critic.scheduled(s.learning_rate_schedule, s.learning_rate)
    if s.label != "advantage":
        label = (
            critic.label(critic.states[-2], cost) if s.label == "critic" else 1 - int(np.sign(move))
        )
        network.descend(lambda: -math.log(network.odds(seen[-1]["inputs"])[label]), rate)
    elif len(seen) >= 16:
        then, fade = seen[-16], s.gamma * s.trace_decay
        gain = then["value"] + sum(fade**k * bar["td_error"] for k, bar in enumerate(seen[-16:]))
        gains = np.array([gain - then["cost"], 0, -gain - then["cost"]])
        gains -= 0.01 * network.logits(then["inputs"])
        network.descend(lambda: -network.logits(then["inputs"]) @ (gains - gains.mean()), rate)
