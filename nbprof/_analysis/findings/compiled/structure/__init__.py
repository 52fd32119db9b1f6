"""What the making of an array tells about it: its axes, its zeros and its repeats."""
