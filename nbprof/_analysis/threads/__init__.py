"""The lines of other threads, and who waited for them."""
