"""The loops of compiled programs."""
