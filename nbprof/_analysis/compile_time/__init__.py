"""Where the time of tracing, lowering and compiling went."""
