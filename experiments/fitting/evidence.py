"""Moved to `experiments.core.measurement`."""

from experiments.core.measurement import evidence_of

__all__ = ["evidence_of"]
