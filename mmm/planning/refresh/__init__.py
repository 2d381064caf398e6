"""A fitted model, brought up to date with newer data."""
