import re
import sys
from pathlib import Path

import jax.numpy as jnp
import numpy as np
import pytest
from jupyter_client.manager import start_new_kernel

from nbprof import oplib
from tests.nd.helpers import refused

CELL = """\
%%oplib lib -O0 -DBASE=10
#include <nbprof/op.h>
static const auto number = nbprof::Op("number").forward([](nbprof::Call& call) {
  *call.output(0).data<float>() = BASE + VALUE;
});
"""


def test_files_that_are_no_operator_library_are_refused(gemm_path, tmp_path):
    whole, path = gemm_path.read_bytes(), tmp_path / "lib.so"
    stamp_end = whole.index(b"xla-ffi=") + 20
    for content, said in [
        (b"", "is empty"),
        (b"#include <nbprof/op.h>", "is not a shared library"),
        (Path(np._core._multiarray_umath.__file__).read_bytes(), "is not an operator library"),
        (whole[:2000], "is damaged"),
        (whole[:stamp_end], "cannot be loaded"),
        (whole.replace(b"op-abi=1", b"op-abi=7"), "version 7 of nbprof's.*Build it again"),
        (whole.replace(b"xla-ffi=0", b"xla-ffi=9"), r"version 9\.\d+ of XLA's FFI"),
    ]:
        path.write_bytes(content)
        with refused(OSError, said):
            oplib.load(path)
    with refused(FileNotFoundError, "There is no file"):
        oplib.load(tmp_path / "absent.so")
    assert list(tmp_path.iterdir()) == [path]


def test_a_library_can_be_overwritten_while_it_is_in_use(gemm_path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("libgemm.so").write_bytes(gemm_path.read_bytes() + b"\0")
    old = oplib.load("libgemm.so")
    Path("libgemm.so").write_bytes(gemm_path.read_bytes().replace(b"alpha\0", b"scale\0"))
    new = oplib.load("libgemm.so")
    one = jnp.ones((1, 1))
    assert (old.gemm(one, one, alpha=2).item(), new.gemm(one, one, scale=3).item()) == (2, 3)
    assert dir(new) == ["gemm"]


@pytest.mark.parametrize(
    ("code", "said"),
    [
        ('static int x = [] { throw std::runtime_error("early"); return 1; }();', "crashes"),
        ('static auto f = nbprof::Op("f");', "f has no forward pass"),
    ],
)
def test_a_library_that_cannot_work_is_refused(tmp_path, code, said):
    (source := tmp_path / "bad.CC").write_text(f"#include <nbprof/op.h>\n{code}\n")
    with refused(OSError, said):
        oplib.load(oplib.build(source, ["-O0"]))


def test_build_says_what_is_missing_or_wrong(gemm_path, tmp_path, monkeypatch):
    with refused(RuntimeError, "not source code.*oplib.load"):
        oplib.build(gemm_path)
    (source := tmp_path / "my op.cc").write_text("\nint broken = ;\n")
    with refused(RuntimeError, r"(?s)does not compile.*my op.cc:2:"):
        oplib.build(source)
    monkeypatch.setenv("CXX", "no-such-compiler -O2")
    with refused(RuntimeError, r"no-such-compiler, which \$CXX names, is not installed"):
        oplib.build(source)
    monkeypatch.delenv("CXX")
    monkeypatch.setenv("PATH", str(tmp_path))
    with refused(RuntimeError, r"no compiler on the PATH.*Install g\+\+"):
        oplib.build(source)


def test_a_cell_is_edited_and_run_again_in_a_live_kernel():
    manager, client = start_new_kernel()

    def run(cell):
        printed = []
        hook = lambda message: printed.append(message["content"].get("text", ""))  # noqa: E731
        # With `stop_on_error`, the kernel aborts a cell that is sent just after an error.
        options = {"output_hook": hook, "timeout": 180, "stop_on_error": False}
        reply = client.execute_interactive(cell, **options)["content"]
        return "".join(printed) + "\n".join(reply.get("traceback", [])), reply

    try:
        run("%load_ext nbprof")
        for value in ("1", "2"):
            assert ("still run the code of" in run(CELL.replace("VALUE", value))[0]) == (
                value == "2"
            )
            assert run("print(lib.number(0.0))")[0] == f"1{value}.0\n"

        shown, reply = run("\n" + CELL)
        assert reply["status"] == "error"
        assert re.search(rf"In\[{reply['execution_count']}\]:5:\d+: error: .*VALUE", shown)
        assert sys.prefix not in shown
        shown = run("print(lib.number(0.0))")[0]
        assert ("12.0\n" in shown, "failed to build" in shown) == (True, True)

        assert "as in `%%oplib lib`" in run("%%oplib\nint x;")[0]
        run(CELL.replace("VALUE", '(throw std::runtime_error("boom"), 0)'))
        assert "number failed: boom" in run("print(lib.number(0.0))")[0]
        assert run("print('alive')")[0] == "alive\n"
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
