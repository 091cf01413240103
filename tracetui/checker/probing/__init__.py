"""Gets records from a user's code, by running it on scripted episodes."""
