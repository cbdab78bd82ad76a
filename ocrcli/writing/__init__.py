"""Writing systems: which script a text is in, which way it runs, and how its glyphs are shaped."""
