"""Draws labelled documents and signs."""
