"""A PDF's pages as pictures, and its own text."""
