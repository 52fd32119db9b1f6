"""Hooks, and the recording of a live process."""
