"""Geo experiments: reading, designing, and the loop with a model. Seeds below 1000 are for tuning."""
