"""General marks: the canvas, inks, bars, plots and tables."""
