"""Lay out a geo test: its markets, its dates and its change of spend."""
