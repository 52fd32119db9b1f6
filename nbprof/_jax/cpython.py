"""The few things that need CPython's C structures. Each checks the layout before it writes."""

import ctypes
import platform
from collections.abc import Callable
from typing import Any

from nbprof._interrupts import atomic_entry, atomic_property, results_of

_WORD = ctypes.sizeof(ctypes.c_void_p)
_HEADER = object.__basicsize__  # It is longer in a free-threaded build.
_TP_AS_BUFFER, _TP_FLAGS = _HEADER + 18 * _WORD, _HEADER + 19 * _WORD
_HAVE_VECTORCALL = 1 << 11
_SLOT_BF_GETBUFFER, _SLOT_TP_FINALIZE = 1, 80
_BASETYPE = 1 << 10

GetBuffer = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.py_object, ctypes.c_void_p, ctypes.c_int)


class UnknownLayout(RuntimeError):
    """This interpreter does not lay out its types as CPython 3.11 to 3.14 do."""


def api(name: str, result: Any, *arguments: Any) -> Any:
    """Return a function of the C API, leaving the shared `ctypes.pythonapi` entry as it is."""
    return ctypes.PYFUNCTYPE(result, *arguments)((name, ctypes.pythonapi))


def has_vectorcall(cls: type) -> bool:
    return bool(cls.__flags__ & _HAVE_VECTORCALL)


def set_vectorcall(cls: type, enabled: bool) -> None:
    """Choose whether calls to instances of `cls` may skip its `__call__`."""
    if has_vectorcall(cls) != enabled:
        _flags(cls).value ^= _HAVE_VECTORCALL


def getbuffer_slot(cls: type) -> ctypes.c_void_p:
    """Return the writable slot through which `cls` exports buffers."""
    _flags(cls)
    table = ctypes.c_void_p.from_address(id(cls) + _TP_AS_BUFFER).value
    get_slot = api("PyType_GetSlot", ctypes.c_void_p, ctypes.py_object, ctypes.c_int)
    expected = get_slot(cls, _SLOT_BF_GETBUFFER)
    if not table or not expected or ctypes.c_void_p.from_address(table).value != expected:
        raise UnknownLayout(f"{cls.__name__} has no buffer slot where one is expected")
    return ctypes.c_void_p.from_address(table)


def _flags(cls: type) -> ctypes.c_ulong:
    if platform.python_implementation() == "CPython":
        flags = ctypes.c_ulong.from_address(id(cls) + _TP_FLAGS)
        if flags.value == cls.__flags__:
            return flags
    raise UnknownLayout("types are not laid out as expected")


class _Slot(ctypes.Structure):
    _fields_ = (("slot", ctypes.c_int), ("function", ctypes.c_void_p))


class _Spec(ctypes.Structure):
    _fields_ = (
        *(("name", ctypes.c_char_p), ("basicsize", ctypes.c_int), ("itemsize", ctypes.c_int)),
        *(("flags", ctypes.c_uint), ("slots", ctypes.POINTER(_Slot))),
    )


def make_failing_result() -> Callable[[BaseException], object]:
    """Return a factory of results with which a ctypes callback fails as a C function does.

    ctypes prints and drops whatever a callback raises (`_CallPythonObject` in its callbacks.c).
    It releases the result afterwards, though, so a result that reads as -1 and raises from its
    finalizer leaves the error set.
    """
    call = ctypes.cast(ctypes.pythonapi.PyObject_CallNoArgs, ctypes.c_void_p)
    slots = (_Slot * 2)(_Slot(_SLOT_TP_FINALIZE, call), _Slot(0, None))
    spec = _Spec(b"nbprof.FailingResult", 0, 0, _BASETYPE, slots)
    failing = api("PyType_FromSpec", ctypes.py_object, ctypes.POINTER(_Spec))(spec)
    errors: list[BaseException] = []

    class Maker:
        new = atomic_property(results_of(failing))

    maker = Maker()

    # All from here until the error is set is atomic, since ctypes would drop an interrupt too.
    @atomic_entry
    def result(error: BaseException) -> object:
        made = maker.new
        errors[:] = [error]
        return made

    @atomic_entry
    def raise_error(self: object) -> None:
        # The traceback keeps this frame, which must not bring `self` back to life.
        del self
        try:
            raise errors[0]
        finally:
            errors[:] = []

    failing.__call__ = raise_error
    failing.__index__ = (-1).__index__
    return result
