"""Where a budget should go: scenarios, their limits, and the search for the best plan."""
