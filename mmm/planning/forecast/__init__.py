"""What the target may be under a spend plan."""
