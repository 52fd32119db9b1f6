"""The rules of `sampling.py`."""
