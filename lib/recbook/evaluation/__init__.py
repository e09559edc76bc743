"""Splits, metrics and intervals, and the protocols that put them together."""
