"""The records of a log, for the recorder that writes them and the reader that decodes them."""

FORMAT = 1
