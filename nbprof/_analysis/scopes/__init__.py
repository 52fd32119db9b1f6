"""Time by layer, and by any other scope."""
