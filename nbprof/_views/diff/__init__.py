"""How a comparison of two profiles is shown."""
