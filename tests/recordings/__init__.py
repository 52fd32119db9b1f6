"""Saved recordings, on which attribution and the rules are tested with no clock.

A test gives the fixture `recorded` a function that makes a profile, and gets the profile of the
recording that was saved for it. `pytest --record` runs the function and saves it anew.
"""
