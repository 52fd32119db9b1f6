"""Compiles the optional C hook. Without a compiler, nbprof installs and uses the Python one."""

import os
import shlex
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

SOURCE = "nbprof/_jax/call_hook.c"
LIBRARY = f"nbprof/_jax/_call_hook{sysconfig.get_config_var('EXT_SUFFIX')}"


class CallHookBuilder(BuildHookInterface):
    def initialize(self, version, build_data):
        self._scratch = tempfile.TemporaryDirectory()
        # The hook relies on the GIL.
        if os.name != "posix" or sysconfig.get_config_var("Py_GIL_DISABLED"):
            return
        # An editable install runs from the checkout.
        target = Path(self.root if version == "editable" else self._scratch.name, LIBRARY)
        target.parent.mkdir(parents=True, exist_ok=True)
        command = [
            *shlex.split(os.environ.get("CC", "cc")),
            *("-O2", "-shared", "-fPIC", "-I", sysconfig.get_path("include")),
            *(("-undefined", "dynamic_lookup") if sys.platform == "darwin" else ()),
            *(Path(self.root, SOURCE), "-o", target),
        ]
        try:
            subprocess.run(command, check=True, capture_output=True)
        except (OSError, subprocess.CalledProcessError) as error:
            self.app.display_warning(f"Using the Python hook, since C does not compile: {error}")
            return
        if version != "editable":
            build_data["force_include"][os.fspath(target)] = LIBRARY
            build_data.update(pure_python=False, infer_tag=True)

    def finalize(self, version, build_data, artifact_path):
        self._scratch.cleanup()
