"""`nbprof lab`: the tutorials, in JupyterLab."""

import argparse
import importlib.util
import os
import subprocess
import sys
from pathlib import Path

from nbprof._errors import FileError, MissingFileError, StateError

_PACKAGE = Path(__file__).resolve().parents[1]


def command(words: list[str]) -> int:
    """copy the tutorials, and open them in JupyterLab"""
    parser = argparse.ArgumentParser(
        prog="nbprof lab",
        description="Copy the tutorials to DIR, and open JupyterLab there. A file that is there "
        "already is never replaced.",
        epilog="Other options go to JupyterLab. Write those with a value as --name=value.",
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("folder", metavar="DIR", nargs="?", default="nbprof-tutorials", help="Default: %(default)s")
    add("--copy-only", action="store_true", help="Do not start JupyterLab.")
    add("--ip", help="The address that JupyterLab listens on.")
    add("--port", help="The port that JupyterLab listens on.")
    given, flags = parser.parse_known_args(words)
    flags += [f"--{name}={value}" for name in ("ip", "port") if (value := getattr(given, name))]
    folder, source = Path(os.path.abspath(os.path.expanduser(given.folder))), find_tutorials()
    print(copy_tutorials(source, folder), flush=True)
    if given.copy_only:
        return 0
    return _start_jupyterlab(folder, min(source.glob("*.ipynb")).name, flags)


def find_tutorials() -> Path:
    """A wheel has them inside the package, and a checkout beside it."""
    for folder in (_PACKAGE / "_tutorials", _PACKAGE.parent / "notebooks"):
        if any(folder.glob("*.ipynb")):
            return folder
    raise MissingFileError(f"{_PACKAGE} lacks its tutorials. Install nbprof again.")


def copy_tutorials(source: Path, folder: Path) -> str:
    """Copy the files that `folder` lacks, and return what there is to say about it."""
    from nbprof._formats import atomic
    from nbprof._units import counted

    names = [path.relative_to(source) for path in sorted(source.rglob("*")) if path.is_file()]
    names = [name for name in names if not any(p.startswith((".", "__")) for p in name.parts)]
    copied, edited = 0, []
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name in names:
            content, target = (source / name).read_bytes(), folder / name
            if not os.path.lexists(target):
                target.parent.mkdir(parents=True, exist_ok=True)
                with atomic.replacing(os.fspath(target)) as file:
                    file.write(content)
                copied += 1
            elif not target.is_file() or target.read_bytes() != content:
                edited.append(os.fspath(name))
    except FileError:
        raise
    except OSError as error:
        reason = "It is not a folder" if isinstance(error, FileExistsError) else error.strerror
        raise FileError(f"Cannot copy to {error.filename}: {reason}. Give another DIR.") from error
    said = f"Copied {counted(copied, 'file')} to" if copied else "The tutorials are in"
    kept = f"\nKept your own {', '.join(edited)}. Move a file away to get a fresh copy of it."
    return f"{said} {folder}." + kept * bool(edited)


def _start_jupyterlab(folder: Path, first: str, flags: list[str]) -> int:
    if importlib.util.find_spec("jupyterlab") is None:
        raise StateError("JupyterLab is not installed. Get it with: pip install 'nbprof[lab]'")
    if hasattr(os, "geteuid") and os.geteuid() == 0 and "--allow-root" not in flags:
        flags = [*flags, "--allow-root"]  # As in most containers.
    # -P, so that no file of the user's in that folder is taken for a module of Jupyter's.
    command = [sys.executable, "-P", "-m", "jupyterlab", first, *flags]
    os.chdir(folder)
    if os.name == "posix":
        os.execv(sys.executable, command)  # Signals and the terminal are then Jupyter's alone.
    return subprocess.call(command)
