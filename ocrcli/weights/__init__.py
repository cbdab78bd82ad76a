"""Pinned weights: what they are (`catalog`), where they lie (`store`) and how they come (`download`)."""

from ocrcli.weights.catalog import Catalog, PinnedFile, Variant, read_catalog

__all__ = ["Catalog", "PinnedFile", "Variant", "read_catalog"]
