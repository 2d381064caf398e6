"""Fitted models side by side."""
