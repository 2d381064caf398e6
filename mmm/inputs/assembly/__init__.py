"""From tables to one `Dataset`: every file on the same calendar and markets."""
