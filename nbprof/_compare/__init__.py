"""Times variants of some code against each other."""
