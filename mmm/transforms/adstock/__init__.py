"""Carryover. Each module here declares one or more kinds of `Adstock`."""
