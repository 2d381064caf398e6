"""Other frameworks, run in environments of their own."""
