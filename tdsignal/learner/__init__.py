"""Bars to votes: grid, Markov matrix, Q_V and Q_SA, network. `run.learn` is the way in."""
