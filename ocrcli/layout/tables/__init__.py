"""Tables, from ruling lines and the alignment of words."""
