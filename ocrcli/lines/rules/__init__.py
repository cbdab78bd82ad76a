"""Rules that look at the ink, for networks that never learned lone signs, code or raised digits."""
