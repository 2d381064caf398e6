"""Experiments: which one to run next, how to lay it out over regions, and what it showed."""
