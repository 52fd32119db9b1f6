"""Opens a library without putting the process at risk, and speaks op_runtime.h's protocol."""

import contextlib
import ctypes
import functools
import hashlib
import mmap
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import jax

from nbprof._errors import FileError, LibraryError

ABI_VERSION = 1
PLATFORMS = ("cpu", "cuda")
MAX_LOAD_SECONDS = 60

_STAMP = re.compile(rb"nbprof-op-abi=(\d{1,9});xla-ffi=(\d{1,9})\.(\d{1,9});")
_SHARED_OBJECTS = (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")
_ANSWER = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_size_t)
_REBUILD = "Build it again with oplib.build."
_PROBE = """
import ctypes, os, sys
try:
    library = ctypes.CDLL(sys.argv[1])
    library.nbprof_op_run_cpu, library.nbprof_op_run_cuda
    answer = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_size_t)(lambda text, size: None)
    library.nbprof_op_ask(None, ctypes.c_size_t(0), answer)
except (OSError, AttributeError) as error:
    sys.exit(str(error))
os._exit(0)
"""


class Declaration(NamedTuple):
    number: int
    name: str
    inputs: int
    outputs: int
    keeps_outputs: bool
    passes: frozenset[tuple[str, bool]]  # Each platform, with whether it is the backward pass.
    attributes: dict[str, str | None]  # With their defaults.


class Binary:
    def __init__(self, library: ctypes.CDLL, digest: str) -> None:
        self._library, self._digest = library, digest
        self._ask = library.nbprof_op_ask
        self._ask.argtypes, self._ask.restype = (ctypes.c_char_p, ctypes.c_size_t, _ANSWER), None
        self._targets: set[tuple[str, str]] = set()

    def ask(self, request: bytes | None) -> list[str]:
        replies: list[bytes] = []
        answer = _ANSWER(lambda text, size: replies.append(ctypes.string_at(text, size)))
        self._ask(request, len(request or b""), answer)
        return replies[0].decode(errors="replace").split("\0")[:-1]

    def declarations(self) -> Iterator[Declaration]:
        fields = iter(self.ask(None))
        for number, name in enumerate(fields):
            inputs, outputs, keeps = (int(next(fields)) for _ in range(3))
            passes = [(platform, backward) for platform in PLATFORMS for backward in (False, True)]
            present = frozenset([one for one in passes if int(next(fields))])
            attributes = {}
            for _ in range(int(next(fields))):
                key, required, default = (next(fields) for _ in range(3))
                if key in attributes:
                    raise ValueError(f"{name} declares the attribute {key} twice")
                attributes[key] = None if int(required) else default
            yield Declaration(number, name, inputs, outputs, bool(keeps), present, attributes)

    def target(self, name: str, platform: str) -> str:
        """Return the name by which XLA calls the library. Call it once the backend is up."""
        target = f"nbprof_{name}_{self._digest}"  # XLA never lets a name go.
        if (target, platform) not in self._targets:
            handler = jax.ffi.pycapsule(getattr(self._library, f"nbprof_op_run_{platform}"))
            try:
                jax.ffi.register_ffi_target(target, handler, platform.replace("cuda", "CUDA"))
            except RuntimeError as error:
                raise LibraryError(f"XLA refuses the op {name}: {error}. {_REBUILD}") from None
            self._targets.add((target, platform))
        return target


def pack(fields: Iterable[Any]) -> bytes:
    return "".join(f"{field}\0" for field in fields).encode(errors="replace")


def read(path: Path, label: str) -> bytes:
    """Return the bytes of a library that was built for this nbprof and this JAX."""
    try:
        with open(path, "rb") as file:
            if (start := file.read(4)) not in _SHARED_OBJECTS:
                what = "is not a shared library" if start else "is empty"
                raise LibraryError(f"{label} {what}. Load what oplib.build makes of a source file.")
            with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
                _check_stamps(set(_STAMP.findall(content)), label)
                return content[:]
    except LibraryError:
        raise
    except OSError as error:
        raise FileError(f"Cannot read {label}: {error.strerror}.") from error


def _check_stamps(stamps: set[tuple[bytes, ...]], label: str) -> None:
    if not stamps:
        raise LibraryError(
            f"{label} is not an operator library, or is damaged. "
            "Its source has to #include <nbprof/op.h>."
        )
    for stamp in stamps:
        abi, major, minor = map(int, stamp)
        if abi != ABI_VERSION:
            raise LibraryError(
                f"{label} was built for version {abi} of nbprof's operator ABI, and this nbprof "
                f"has version {ABI_VERSION}. {_REBUILD}"
            )
        if (ours := _ffi_version()) and (major != ours[0] or minor > ours[1]):
            raise LibraryError(
                f"{label} was built for version {major}.{minor} of XLA's FFI, and JAX "
                f"{jax.__version__} has version {ours[0]}.{ours[1]}. {_REBUILD}"
            )


@functools.cache
def _ffi_version() -> list[int]:
    """XLA would say the same on registering, but only once a backend has started."""
    with contextlib.suppress(OSError):
        header = Path(jax.ffi.include_dir(), "xla/ffi/api/c_api.h").read_bytes()
        found = re.findall(rb"#define XLA_FFI_API_(?:MAJOR|MINOR) (\d+)", header)
        if len(found) == 2:
            return [int(number) for number in found]
    return []


def digest_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def open_copy(content: bytes, path: Path, label: str) -> Binary:
    """Load a copy: the loader remembers files by path, and crashes if one is overwritten."""
    digest, reason = digest_of(content), "there is no folder to copy it to"
    # Its own folder serves where it needs files beside it, or temporary ones cannot be run.
    for folder in (None, path.parent):
        try:
            with tempfile.NamedTemporaryFile(
                suffix=f"-{digest}.so", prefix=".", dir=folder
            ) as copy:
                copy.write(content)
                copy.flush()
                if not (reason := _probe(copy.name).replace(copy.name, label)):
                    return Binary(ctypes.CDLL(copy.name), digest)
        except subprocess.TimeoutExpired:
            reason = f"it was still starting after {MAX_LOAD_SECONDS} s"
            break
        except OSError as error:
            reason = reason or str(error)
    raise LibraryError(f"{label} cannot be loaded: {reason}. Correct that and build it again.")


def _probe(path: str) -> str:
    """Load a library in a process of its own, and return why that failed."""
    done = subprocess.run(
        [sys.executable, "-I", "-S", "-c", _PROBE, os.path.abspath(path)],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        errors="replace",
        timeout=MAX_LOAD_SECONDS,
    )
    said = " ".join(done.stderr.split())[-500:]
    if done.returncode < 0:
        crash = "it is cut short or damaged, or its start-up code crashes"
        return f"{crash} ({said})" if said else crash
    return "" if done.returncode == 0 else said or f"it ends the process with {done.returncode}"
