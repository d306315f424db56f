"""Logs in, a run that is safe to show out."""
