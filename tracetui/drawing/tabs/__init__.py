"""Each tab's picture."""
