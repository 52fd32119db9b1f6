"""The buffers of a compiled program: when each is alive, where XLA puts it, and who made it."""
