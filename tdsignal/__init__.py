"""Backtest a temporal-difference trading signal, and tell skill from luck."""

__version__ = "0.1.0"
