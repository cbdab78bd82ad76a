"""Runs networks on a device. A plugin is handed an `Engine`, and need not know which kind it is."""

from ocrcli.engines.base import Engine, Network, Normalisation, Samples, Stage

__all__ = ["Engine", "Network", "Normalisation", "Samples", "Stage"]
