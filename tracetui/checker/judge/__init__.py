"""Records in, a verdict out. Nothing here knows how the records were got."""
