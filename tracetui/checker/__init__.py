"""Finds the bug in a user's own TD(λ) or Sarsa(λ), by running it on scripted episodes."""
