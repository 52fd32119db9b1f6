"""Runs XLA's tracer in windows, and keeps the programs whose kernels it names."""
