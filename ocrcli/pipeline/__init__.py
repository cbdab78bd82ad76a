"""What the core does around every model, so that any page size and direction reads right."""
