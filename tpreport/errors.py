"""The errors that input can cause."""


class TpreportError(Exception):
    """Bad usage or unusable input. The message is a whole sentence for the user."""


class Malformed(Exception):
    """A part of a log is not what its format says. That costs the part, never the build.

    Only code that validates input raises it, with the reason as a phrase. Any other exception is a bug in tpreport.
    """
