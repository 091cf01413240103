"""The equations, and nothing else. Sections are those of Sutton & Barto, 2nd edition."""
