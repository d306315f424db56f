"""A folder that goes on PYTHONPATH, so that child processes record themselves."""
