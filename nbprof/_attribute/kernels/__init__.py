"""Joins the kernels that XLA's tracer saw to the calls that launched them, and to their lines."""
