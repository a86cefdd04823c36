"""Skill or luck: the tests of a result, and the verdict that they add up to."""
