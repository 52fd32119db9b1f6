"""Finds the traces in a log folder, where JAX writes `plugins/profile/DATE/HOST.xplane.pb`."""

import os
import re

from nbprof._units import counted

_SUFFIXES = (".xplane.pb", ".xplane.pb.gz")
_DATE = re.compile(r"\d{4}(_\d\d){5}")
_MAX_DEPTH = 5
_MAX_FOLDERS = 10_000


def find(folder: str) -> tuple[list[str], list[str]]:
    """Return the files of the newest run, one for each host, and notes on what is left out."""
    runs: dict[str, list[str]] = {}
    for visited, (path, folders, names) in enumerate(os.walk(folder)):
        if visited > _MAX_FOLDERS:
            break
        too_deep = os.path.relpath(path, folder).count(os.sep) >= _MAX_DEPTH - 1
        folders[:] = sorted(name for name in folders if not too_deep and name[:1] != ".")
        # A file that is there both packed and plain is one host. `._NAME` is macOS's litter.
        kept = [n for n in names if n.endswith(_SUFFIXES) and not n.startswith("._")]
        kept = [n for n in kept if not (n.endswith(".gz") and n.removesuffix(".gz") in kept)]
        paths = [os.path.join(path, name) for name in sorted(kept, key=_natural)]
        if paths := list(filter(os.path.isfile, paths)):
            runs[path] = paths
    if not runs:
        return [], []
    newest = max(runs, key=lambda run: _age(run, runs[run]))
    note = (
        f"This is the newest run, {os.path.relpath(newest, folder)}. The folder holds "
        f"{counted(len(runs) - 1, 'other run')}: load the folder of one to see it."
    )
    return runs[newest], [note] * (len(runs) > 1)


def _age(run: str, paths: list[str]) -> tuple[str, float]:
    """Copying changes the times of files, so the date in the folder's name comes first."""
    date = _DATE.fullmatch(os.path.basename(run))
    return date[0] if date else "", max(map(os.path.getmtime, paths))


def _natural(name: str) -> str:
    """Sort host2 before host10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name)
