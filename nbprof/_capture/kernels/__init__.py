"""Kernel times from XLA's tracer, which is open only in windows that a budget pays for."""
