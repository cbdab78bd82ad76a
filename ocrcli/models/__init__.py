"""Finds, chooses and loads plugins."""
