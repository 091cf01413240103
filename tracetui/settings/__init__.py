"""Options, their parsing and their meaning."""
