"""What the core does for a model that finds and reads in one go."""
