"""Sweeps: a plan is searched, its configurations run in tasks, and their results ranked."""
