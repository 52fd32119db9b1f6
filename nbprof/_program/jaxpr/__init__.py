"""A program as it was written, before XLA rewrote it: JAX's primitives and the arrays between."""
