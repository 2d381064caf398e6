"""Apart from the package's root, which leads to every other module."""

__version__ = "0.1.0"
