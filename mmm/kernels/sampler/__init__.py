"""Metropolis sampling of the media parameters, with the baseline and the noise level integrated out."""
