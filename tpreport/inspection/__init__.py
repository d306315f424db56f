"""Asks Triton and its tools for more, after the program has ended."""
