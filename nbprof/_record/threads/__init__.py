"""Time by line on other threads than the profiled one, and who waits for whom."""
