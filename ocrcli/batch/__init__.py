"""Jobs over many files: finding them, running them, storing and resuming their results."""
