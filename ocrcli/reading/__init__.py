"""From a source to its pages of results. Every way in uses this."""
