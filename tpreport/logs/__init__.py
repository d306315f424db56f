"""Turns log files of either format into the model."""
