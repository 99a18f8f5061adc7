class Error(Exception):
    """A failure, with the program's own message."""
