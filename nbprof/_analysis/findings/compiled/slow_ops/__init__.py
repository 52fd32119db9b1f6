"""The rules of `device.py`."""
