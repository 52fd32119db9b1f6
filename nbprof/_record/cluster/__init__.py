"""What a capture does as one process of a `jax.distributed` job."""
