"""Labelled sets, and scores against them."""
