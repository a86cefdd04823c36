"""Runs that join bars, learner and broker: backtests, sweeps, walk-forwards and tests of luck."""
