"""How a record is got: from a log, or by running a program on scripted episodes."""
