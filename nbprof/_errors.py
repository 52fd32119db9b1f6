"""The errors that nbprof raises."""


class Error(Exception):
    """The base of every error that nbprof raises."""


class OptionError(Error, ValueError):
    """An argument has a value that nbprof cannot use."""


class UnknownOptionError(OptionError, TypeError):
    """An option does not exist."""


class StateError(Error, RuntimeError):
    """A call needs a capture to be running, or not to be."""


class ExpectationError(Error, AssertionError):
    """A block did more than `expect` allowed."""


class BadValueError(Error, FloatingPointError):
    """A NaN or an infinity has reached a result, under `panic=True`."""


class TracingError(Error, TypeError):
    """A function cannot be compiled, since it needs the values of its arrays."""


class FileError(Error, OSError):
    """A file cannot be read or written."""


class TraceFormatError(Error, ValueError):
    """A file is not a profile that this release can open."""


class MissingFileError(FileError, FileNotFoundError):
    """A file does not exist."""


class ArrayFormatError(Error, ValueError):
    """A file does not hold arrays that this release can load."""


class ShapeError(Error, ValueError):
    """The shapes of an op's operands do not fit together, or do not fit its options."""


class DTypeError(Error, TypeError):
    """A value has a type that an op cannot take."""


class IndexingError(Error, IndexError):
    """An index is out of range, or is not an index."""


class RangeError(Error, OverflowError):
    """An integer does not fit in its dtype."""


class DeviceError(Error, RuntimeError, ValueError):
    """A device is absent, or an op's operands are on different ones."""


class DisposedError(Error, RuntimeError, ValueError):
    """An array is used after its memory was freed."""


class BuildError(Error, RuntimeError):
    """An operator library cannot be compiled."""


class LibraryError(Error, OSError):
    """A file is not an operator library that this process can load."""


class OperatorError(Error, RuntimeError):
    """A custom operator failed, or lacks the part that a call needs."""
