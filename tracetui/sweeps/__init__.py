"""Grids of learners: presets, partition, running and results."""
