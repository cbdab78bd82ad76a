"""Tells which script a line is in, and who reads it."""
