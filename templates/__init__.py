"""Jinja templates, explanations and static files."""
