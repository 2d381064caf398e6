"""Robyn's search: many ridge models, and the Pareto front of their errors."""

from mmm.search.search import SearchResult, search

__all__ = ["SearchResult", "search"]
