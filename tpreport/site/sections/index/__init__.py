"""The sections of the index."""
