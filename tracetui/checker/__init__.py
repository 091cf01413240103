"""Finds the bug in a user's own TD(λ): a record of steps and values in, a verdict out."""
