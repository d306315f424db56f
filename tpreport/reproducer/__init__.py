"""Standalone scripts that compile and launch a recorded variant again."""
