"""Which settings cannot change a learner's votes, given its others."""

from tdsignal.settings import Settings, names_in
from tdsignal.settings.declared import FAMILY, LEARNER

LEARNER_SETTINGS = names_in(LEARNER, FAMILY)
# `without_effect` reads only these.
DECIDING_SETTINGS = ("preset", "head", "label", "method", "policy", "markov")

_EXPLORATION = {"epsilon", "epsilon_schedule"}
_NETWORK = {"label", "hidden", "activation", "learning_rate", "learning_rate_schedule"}
_FIXED_BY_LISTING = {"epsilon", "caution", "markov_window", *names_in(FAMILY)} - {
    "hidden",
    "activation",
}


def without_effect(settings: Settings) -> set[str]:
    if settings.preset == "article":
        return set(_FIXED_BY_LISTING)
    label = settings.label if settings.head == "network" else "critic"
    greedy = settings.policy == "off" and settings.method != "lambda"
    conditions = (
        (settings.method != "nstep", {"n_steps"}),
        (settings.method != "mc", {"episode_bars"}),
        (settings.method != "lambda" and label != "advantage", {"trace_decay"}),
        (settings.markov == "off", {"markov_window"}),
        (settings.head == "table", _NETWORK),
        (greedy, _EXPLORATION),
        (greedy and settings.head == "table", {"seed"}),
        (label != "critic", {"policy", "caution", *_EXPLORATION}),  # Q_SA goes unread
    )
    return {name for holds, names in conditions if holds for name in names}
