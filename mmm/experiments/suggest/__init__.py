"""Which lift test to run next, by what its result should add to the budget decision."""
