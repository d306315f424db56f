"""Turns a run into a static site, an archive or one HTML file."""
