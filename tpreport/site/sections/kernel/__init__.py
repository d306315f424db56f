"""The sections of a kernel's page."""
