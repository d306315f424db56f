"""One file per command. The Python API is made of these too."""
