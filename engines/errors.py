"""What can go wrong in the engines."""


class SetupError(Exception):
    """An engine cannot be set up. The message says what to do."""


class UnsupportedError(Exception):
    """The request needs something that the service has, and these engines lack."""


class UnreadableError(Exception):
    """A file is damaged, or of a type that the engine does not read."""
