"""The worlds that learners live in, their features, and their exact solutions."""
