"""Compiled numerical code: arrays in, arrays out."""
