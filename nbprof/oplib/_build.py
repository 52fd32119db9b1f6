"""Compiles a source file into an operator library."""

import contextlib
import os
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

import jax

from nbprof._errors import BuildError, OptionError
from nbprof._formats import atomic
from nbprof._options import cache_path, existing_file
from nbprof.oplib._binary import digest_of

_ARCHITECTURE_FLAGS = ("-arch", "--gpu-architecture", "-gencode", "--generate-code")


def include_dir() -> str:
    """Return the folder that holds `nbprof/op.h`. It needs `jax.ffi.include_dir()` beside it."""
    return os.fspath(Path(__file__).with_name("include"))


def build(source_path: str | os.PathLike[str], flags: Iterable[str] = ()) -> str:
    """Compile a C++ file, or with nvcc a `.cu` file, and return the library's path.

    The library goes to the user's cache folder. $CXX and $NVCC choose the compilers.
    """
    source = Path(existing_file(source_path))
    with contextlib.suppress(OSError), open(source, "rb") as file:
        if b"\0" in file.read(1024):
            raise BuildError(
                f"{source} is not source code in UTF-8. If it is a library, give it to oplib.load."
            )
    words = shlex.split(flags) if isinstance(flags, str) else list(flags)
    if not all(isinstance(word, str | os.PathLike) for word in words):
        raise OptionError(f"flags is a list of strings, such as ['-O2'], not {flags!r}.")
    with tempfile.TemporaryDirectory() as scratch:
        built = Path(scratch, f"lib{source.stem}.so")
        warnings = compile_library(source, built, [os.fspath(word) for word in words])
        content = built.read_bytes()
    print(warnings, end="", file=sys.stderr)
    # By content, so that a path that was returned earlier still means what it did.
    target = _cache_folder(digest_of(content)) / built.name
    with atomic.replacing(os.fspath(target)) as copy:
        copy.write(content)
    return os.fspath(target)


def compile_library(source: Path, output: Path, flags: Sequence[str], label: str = "") -> str:
    """Return the compiler's warnings. Its messages call the source `label`, if there is one."""
    inputs = [os.fspath(source)]
    if source.suffix.lower() == ".cu":
        command = [*_compiler("NVCC", ["nvcc"], "the CUDA toolkit"), "-Xcompiler", "-fPIC"]
        command += ["-x", "cu"] * (source.suffix != ".cu")
        # Left alone, nvcc writes code for an old GPU, which an older driver cannot translate.
        if not any(flag.startswith(_ARCHITECTURE_FLAGS) for flag in flags):
            command.append("-arch=native")
    else:
        command = [*_compiler("CXX", ["c++", "g++", "clang++"], "g++ or clang++"), "-fPIC"]
        inputs = ["-x", "c++", *inputs, "-x", "none"]  # Whatever its name ends with.
        if sys.platform == "linux":
            command.append("-Wl,--no-undefined")  # Or the mistake shows only on loading.
    command += ["-std=c++17", "-O3", "-shared", "-I", include_dir()]
    command += ["-isystem", jax.ffi.include_dir(), "-o", os.fspath(output), *inputs]
    status, printed = _run([*command, *flags])
    if label:
        printed = printed.replace(os.fspath(source), label)
    if status or not output.exists():
        said = printed.rstrip() or f"The compiler wrote no library, and ended with status {status}."
        raise BuildError(f"{label or source} does not compile:\n{said}")
    return printed


def _run(command: list[str]) -> tuple[int, str]:
    try:
        process = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
            start_new_session=True,
        )
    except (OSError, ValueError) as error:
        raise BuildError(f"Cannot run the compiler {command[0]}: {error}.") from error
    with process:
        try:
            printed, _ = process.communicate()
        except BaseException:
            # An interrupt has to stop the programs that the compiler started, too.
            with contextlib.suppress(OSError):
                os.killpg(process.pid, signal.SIGTERM)
            raise
    return process.returncode, printed


def _compiler(variable: str, names: list[str], package: str) -> list[str]:
    if chosen := os.environ.get(variable, "").strip():
        command = [chosen] if shutil.which(chosen) else shlex.split(chosen)
        if not shutil.which(command[0]):
            raise BuildError(
                f"The compiler {command[0]}, which ${variable} names, is not installed. "
                f"Correct ${variable}, or unset it."
            )
        return command
    for name in names:
        if path := shutil.which(name):
            return [path]
    raise BuildError(
        f"There is no compiler on the PATH ({', '.join(names)}). "
        f"Install {package}, or set ${variable} to the compiler's path."
    )


def _cache_folder(name: str) -> Path:
    folder = cache_path("oplib", name)
    with contextlib.suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return folder if os.access(folder, os.W_OK) else Path(tempfile.mkdtemp(prefix="nbprof-"))
