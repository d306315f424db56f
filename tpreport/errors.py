"""The errors that input can cause."""


class TpreportError(Exception):
    """Bad usage or unusable input. The message is a whole sentence for the user."""


# What walking a record or IR of an unexpected shape raises. It costs that record or that analysis, never the build.
MALFORMED = (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError, StopIteration)
