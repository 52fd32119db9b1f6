"""`subscribe`, `atrace` and `expect`, which listen to JAX with or without a profile."""
