"""Geo experiments: reading, designing, and the loop with a model. Seeds below 2000 are for tuning."""
