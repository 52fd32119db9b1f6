"""A compiled program as a typed graph: its lines, loops, costs and buffers. It needs no JAX."""
