"""One class for each tab: its state, its actions, and which pictures it draws."""
