"""What a column is, judged by its header and its numbers. `init` acts on it, and `check` reports it."""
