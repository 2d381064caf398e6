"""What analysts do with a model: allocate a budget, forecast a plan, and refresh it with new data."""
