"""What repeated timings of several variants show."""
