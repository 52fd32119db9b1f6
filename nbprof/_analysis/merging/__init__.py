"""One trace from those of several processes."""
