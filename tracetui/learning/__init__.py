"""The methods, as the book has them. Sections are those of Sutton & Barto, 2nd edition."""
