"""Diminishing returns. Each module here declares a kind of `Saturation`."""
