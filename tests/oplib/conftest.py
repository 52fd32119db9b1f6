import os
from pathlib import Path

import pytest

from nbprof import oplib
from tests.helpers import require_program

EXAMPLES = Path(oplib.include_dir()).with_name("examples")
STRICT = ["-O1", "-Wall", "-Wextra", "-Werror"]


@pytest.fixture(scope="package", autouse=True)
def compiler_and_private_cache(tmp_path_factory):
    require_program("c++", "g++", "clang++")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", os.fspath(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="package")
def gemm_path(compiler_and_private_cache):
    return Path(oplib.build(EXAMPLES / "gemm.cc", STRICT))


@pytest.fixture(scope="package")
def gemm(gemm_path):
    return oplib.load(gemm_path).gemm


@pytest.fixture(scope="package")
def ops(compiler_and_private_cache):
    return oplib.load(oplib.build(Path(__file__).with_name("ops.cc"), STRICT))
