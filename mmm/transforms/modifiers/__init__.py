"""What makes a channel stronger in some rows than in others: one kind to a file."""
