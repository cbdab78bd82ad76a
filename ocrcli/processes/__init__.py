"""Child processes, and the settings of our own process."""
