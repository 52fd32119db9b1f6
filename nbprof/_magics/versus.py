"""The magic's `--vs`: finds the earlier profile before the cell runs, and compares after it."""

import os
import sys
from typing import Any

from IPython.display import display

from nbprof._diff import diff
from nbprof._errors import OptionError
from nbprof._options import choices
from nbprof._profile import Profile, load


def find(name: str | None, global_ns: dict[str, Any], local_ns: dict[str, Any]) -> Profile | None:
    if name is None:
        return None
    variables = {**global_ns, **local_ns}
    if isinstance(found := variables.get(name), Profile):
        return found
    if name in variables:
        raise OptionError(f"--vs needs a Profile, but {name} is of type {type(found).__name__}.")
    if not name.isidentifier() or os.path.exists(name):
        return load(name)
    kept = [key for key, value in variables.items() if type(value) is Profile and key[0] != "_"]
    raise OptionError(
        f"There is no profile {name} to compare with. Keep one with `%%opprof -o {name}` first. "
        + (choices(name, kept) if kept else "")
    )


def show(before: Profile, after: Profile, pages: list[str], *, finished: bool) -> None:
    if not finished:  # It would look faster.
        print("The cell did not finish, so nbprof has not compared it.", file=sys.stderr)
        return
    try:
        compared = diff(before, after)
        display({"text/plain": repr(compared), "text/html": compared._repr_html_()}, raw=True)
        for path in pages:
            compared._save_above_report(path)
    except Exception as error:
        print(f"nbprof could not compare the profiles: {error!r}", file=sys.stderr)
