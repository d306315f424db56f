"""The geometry of the inline SVG charts, one to a file."""
