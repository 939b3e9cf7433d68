"""Sweeps: one notebook, run for each cell of a grid file."""
