"""Turns a Recording into a Trace. It is a pure function: no JAX, no threads, no clock, no files."""
