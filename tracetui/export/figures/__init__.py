"""Figures for papers and slides. matplotlib is loaded only when one is drawn."""
