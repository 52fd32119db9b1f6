"""Why a compiled program needs much memory, and what to write so that it needs less.

The buffer plan says what is large, and the jaxpr says why. Each rule is a function of a `Footprint`
that yields remedies, and `review.py` chooses among them.
"""
