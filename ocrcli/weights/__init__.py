"""Pinned weights. `store` finds and checks them, and `download` fetches them."""

from ocrcli.catalog import Catalog, PinnedFile, Variant, read_catalog

__all__ = ["Catalog", "PinnedFile", "Variant", "read_catalog"]
