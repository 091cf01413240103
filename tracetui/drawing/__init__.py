"""Numbers to pictures, as pure functions that serve both the app and the command line."""
