"""The ops that each line became."""
