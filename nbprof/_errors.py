"""The errors that nbprof raises."""


class Error(Exception):
    """The base of every error that nbprof raises."""


class OptionError(Error, ValueError):
    """An argument has a value that nbprof cannot use."""


class UnknownOptionError(OptionError, TypeError):
    """An option does not exist."""


class StateError(Error, RuntimeError):
    """A call needs a capture to be running, or not to be."""


class FileError(Error, OSError):
    """A file cannot be read or written."""


class TraceFormatError(Error, ValueError):
    """A file is not a profile that this release can open."""
