"""One seekable run, and its forward view."""
