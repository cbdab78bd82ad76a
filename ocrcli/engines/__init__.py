"""Runs networks on a device. A plugin is handed an `Engine` and never learns which."""

from ocrcli.engines.base import Engine, Network, Normalisation, Samples, Stage

__all__ = ["Engine", "Network", "Normalisation", "Samples", "Stage"]
