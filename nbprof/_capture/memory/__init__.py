"""Who made each array that is alive, for `memory=True`."""
