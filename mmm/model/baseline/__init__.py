"""Everything but media, as columns. Each module declares a block of them, with its prior."""
