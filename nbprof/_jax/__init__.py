"""All that nbprof knows of JAX's insides: its private names, and the wrappers around them.

Importing this package or its modules does not import JAX, since the profiled code may still set
the environment variables that JAX reads on import.
"""
