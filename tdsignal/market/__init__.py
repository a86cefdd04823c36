"""Bars: where they come from, how they are read, and the instrument that they price."""
