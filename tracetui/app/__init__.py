"""The Textual app. `workspace` holds what the user sees and does; `tui` puts it on a terminal."""
