"""Reading order: regions into lines, lines into columns and paragraphs."""
