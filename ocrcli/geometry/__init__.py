"""Curves, text bands and polygons."""
