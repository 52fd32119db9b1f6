import json
import random
import zipfile
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from nbprof import nd
from nbprof._jax.jaxprs import enable_x64
from tests.helpers import jax_is_before
from tests.nd.helpers import real_order, refused

DTYPES = [
    *("bool", "int4", "int8", "int16", "int32", "uint8", "uint32", "float8_e4m3fn", "float8_e5m2"),
    *("float16", "bfloat16", "float32", "complex64"),
]
KEYS = [
    "NDArray xx 0",
    "",
    "../a/b",
    "manifest.json",
    "0.bin",
    "größe 数",
    "a\0b\n",
    "\ud800",
    "A",
    "a",
]


@pytest.fixture
def path(tmp_path):
    nd.save(tmp_path / "arrays", {"x": nd.arange(60).reshape(3, 20), "y": nd.ones(2)})
    return tmp_path / "arrays"


def facts(x):
    return x.shape, x.dtype, x.order, np.asarray(x).tobytes()


def rewrite(path, change):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    change(manifest := json.loads(members["manifest.json"]))
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in (members | {"manifest.json": json.dumps(manifest)}).items():
            archive.writestr(name, data)


@pytest.mark.parametrize("seed", range(5))
def test_random_lists_and_dicts_come_back_bit_for_bit(path, seed):
    rng, arrays = random.Random(seed), []
    for dtype in DTYPES:
        shape = [rng.choice([0, 1, 2, 3, 3, 5, 5]) for _ in range(rng.randint(0, 4))]
        values = np.random.default_rng(seed).uniform(0, 7, shape).astype(jnp.dtype(dtype))
        order = "C" if dtype == "int4" and jax_is_before("0.10") else rng.choice("CF")
        arrays.append(nd.array(values, order=order))
    named = dict(zip(KEYS, rng.sample(arrays, len(KEYS)), strict=True))

    nd.save(path, arrays)
    assert list(map(facts, nd.load(path))) == list(map(facts, arrays))
    nd.save(path, named)
    loaded = nd.load(path, device=nd.cpu(1))
    assert [(key, facts(x)) for key, x in loaded.items()] == [
        (k, facts(x)) for k, x in named.items()
    ]
    assert all(x.device == nd.cpu(1) and real_order(x) == x.order for x in loaded.values())


def test_elements_smaller_than_a_byte_keep_their_places_or_are_refused():
    values = np.arange(6).reshape(2, 3).astype(jnp.int4)
    for make in (
        lambda: nd.array(values, order="F"),
        lambda: nd.array(values.astype(np.int8), order="F").astype(jnp.int4),
    ):
        if jax_is_before("0.10"):
            with refused(TypeError, "cannot hold int4 in column-major order"):
                make()
        else:
            assert np.asarray(make()).tolist() == values.tolist()


def test_views_and_other_arrays_and_empty_containers_are_saved(path):
    grid = np.arange(6, dtype=np.int32).reshape(2, 3)
    nd.save(
        path, (nd.array(grid).T[::-1], grid[:, ::2].astype(">i4"), jnp.array(grid), grid[0, ::2])
    )
    expected = [grid.T[::-1], grid[:, ::2], grid, grid[0, ::2]]
    assert [x.tolist() for x in nd.load(path)] == [x.tolist() for x in expected]
    for empty in ([], {}):
        nd.save(path, empty)
        assert nd.load(path) == empty


def test_64_bit_values_are_never_narrowed(path):
    nd.save(path, [np.array([0.1])])
    with refused(TypeError, "holds float64.*jax_enable_x64"):
        nd.load(path)
    with enable_x64(True):
        assert nd.load(path)[0].item() == 0.1


def test_a_file_of_the_first_format_version_opens():
    loaded = nd.load(Path(__file__).with_name("version-1.nd"))
    assert {key: (x.dtype.name, x.order, x.tolist()) for key, x in loaded.items()} == {
        "NDArray xx 0": ("bfloat16", "F", [[1, 2, 3], [4, 5, 6]]),
        "step": ("int32", "C", 7),
    }


def test_a_file_cut_or_changed_anywhere_is_refused_or_read_right(path):
    whole, expected = path.read_bytes(), {key: facts(x) for key, x in nd.load(path).items()}
    for at in range(0, len(whole), 7):
        path.write_bytes(whole[:at])
        with refused(ValueError, "arrays"):
            nd.load(path)
    for at in range(len(whole)):
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 0x55]) + whole[at + 1 :])
        try:
            assert {key: facts(x) for key, x in nd.load(path).items()} == expected
        except ValueError as error:
            assert type(error).__name__ == "ArrayFormatError"  # noqa: PT017


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda m: m.update(version=2), "format version 2, which is newer"),
        (lambda m: m.update(arrays=7), "damaged"),
        (lambda m: m.update(container="set"), "damaged"),
        (lambda m: m["arrays"][0].update(shape=[1 << 40, 1 << 20]), "wrong number of bytes"),
        (lambda m: m["arrays"][0].update(shape=[-3, -20]), "no valid shape"),
        (lambda m: m["arrays"][0].update(dtype="object"), "dtype 'object'"),
        (lambda m: m["arrays"][0].update(key="y"), "keys do not match"),
    ],
)
def test_a_manifest_is_not_trusted(path, change, said):
    rewrite(path, change)
    with refused(ValueError, said):
        nd.load(path)


def test_other_files_are_named_for_what_they_are(tmp_path):
    np.savez(tmp_path / "theirs.npz", x=np.ones(2))
    with refused(ValueError, "zip archive, but not a file of arrays.*np.load"):
        nd.load(tmp_path / "theirs.npz")
    with refused(FileNotFoundError, "There is no file"):
        nd.load(tmp_path / "absent")
    with refused(OSError, "is not a file"):
        nd.load(tmp_path)


def test_a_save_that_fails_leaves_the_old_file(path):
    before, gone = path.read_bytes(), jnp.ones(2)
    gone.delete()
    for bad in (nd.ones(2), {1: nd.ones(2)}, [[1, 2]], [np.array(["a"])], [jax.random.key(0)]):
        with refused(TypeError):
            nd.save(path, bad)
    with pytest.raises(RuntimeError, match="deleted"):
        nd.save(path, [nd.ones(2), gone])
    assert (path.read_bytes(), list(path.parent.iterdir())) == (before, [path])
