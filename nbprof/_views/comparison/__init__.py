"""How a comparison of variants is shown."""
