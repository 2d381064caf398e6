"""Why the target changed from one period to another."""
