"""The command line: options in, results out."""

# Each is a module here, imported only when it is asked for.
COMMANDS = ("sweep", "steps", "returns", "check")
