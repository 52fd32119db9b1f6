import io
import json
import os
import random
import time
import zipfile

import numpy as np
import pandas as pd
import pytest

import nbprof
from tests.helpers import heavy, matrix, run_script

TABLES = ("lines", "ops", "kernels", "events", "counters", "steps")


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path, m = tmp_path_factory.mktemp("saved") / "a run é.nbprof", matrix(100)
    with nbprof.profile(save=path, shapes=True) as p:
        for i in range(3):
            with nbprof.span('a,"b"\n</script>\udc80'):
                float(heavy(np.asarray(m)).sum())
            nbprof.counter("i", i)
            nbprof.step()
    return p, path


def rewritten(path, target, change):
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(target, "w") as new:
        for name in old.namelist():
            if (data := change(name, old.read(name))) is not None:
                new.writestr(name, data)
    return target


def test_a_loaded_profile_equals_the_saved_one(saved):
    p, path = saved
    loaded = nbprof.load(path)

    for table in TABLES:
        assert len(getattr(p, table)())
        pd.testing.assert_frame_equal(getattr(loaded, table)(), getattr(p, table)())
    assert loaded._repr_mimebundle_() == p._repr_mimebundle_()
    assert loaded.branches().render() == p.branches().render()
    assert (loaded.wall_s, loaded.notes, loaded.hlo("heavy")) == (p.wall_s, p.notes, p.hlo("heavy"))


def test_an_empty_profile_has_empty_tables_with_their_columns(saved, tmp_path):
    with nbprof.profile(steps=(1, 2), save=tmp_path / "empty.nbprof"):
        pass
    empty = nbprof.load(tmp_path / "empty.nbprof")

    for table in TABLES:
        assert getattr(empty, table)().empty
        assert list(getattr(empty, table)()) == list(getattr(saved[0], table)())
    assert not empty.lines().code.str.contains("x").any()


def test_a_file_opens_without_jax_and_under_any_name(saved, tmp_path):
    p, path = saved
    (tmp_path / "download (1)").write_bytes(path.read_bytes())
    printed = run_script(
        tmp_path,
        """
        import sys
        sys.modules["jax"] = sys.modules["jaxlib"] = None
        import nbprof
        p = nbprof.load("download (1)")
        print(len(p.events()), p.lines().code[0], bool(p._repr_mimebundle_()))
        """,
    )
    assert printed == f"{len(p.events())} {p.lines().code[0]} True\n"


@pytest.mark.parametrize(
    ("content", "message"),
    [(b"", "is empty"), (b'{"traceEvents": []}', "no trace events"), (b"PK\3\4junk", "damaged")],
)
def test_a_foreign_file_is_named_as_such(content, message, tmp_path):
    (tmp_path / "x.nbprof").write_bytes(content)
    with pytest.raises(nbprof.Error, match=message):
        nbprof.load(tmp_path / "x.nbprof")


def test_a_missing_file_a_folder_and_another_zip_get_clear_errors(tmp_path):
    np.savez(tmp_path / "arrays.npz", a=1)
    for name, message in [("gone", "No such file"), ("", "holds no"), ("arrays.npz", "zip")]:
        with pytest.raises(nbprof.Error, match=message):
            nbprof.load(tmp_path / name)


def test_a_newer_format_is_refused_with_that_reason(saved, tmp_path):
    def newer(name, data):
        return json.dumps(json.loads(data) | {"version": 99}) if name == "manifest.json" else data

    with pytest.raises(nbprof.Error, match=r"version 99, which is newer.*Upgrade"):
        nbprof.load(rewritten(saved[1], tmp_path / "x", newer))


def test_a_file_from_before_a_table_or_column_was_added_opens_without_it(saved, tmp_path):
    def older(name, data):
        if name == "manifest.json":
            manifest = json.loads(data)
            del manifest["tables"]["counters"]
            manifest["tables"]["slices"].remove("bytes")
            return json.dumps(manifest)
        return None if name.startswith(("counters/", "slices/bytes")) else data

    loaded = nbprof.load(rewritten(saved[1], tmp_path / "x", older))

    assert loaded.counters().empty
    assert loaded.events().bytes.isna().all()
    assert list(loaded.events().name) == list(saved[0].events().name)


def npy(values, **options):
    np.save(buffer := io.BytesIO(), values, **options)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("member", "change"),
    [
        ("sites/name.npy", lambda values: None),
        ("sites/name.npy", lambda values: npy(values[:-1])),
        ("sites/name.npy", lambda values: npy(values + 10**6)),
        ("sites/name.npy", lambda values: npy(values.astype(object), allow_pickle=True)),
        ("sites/launcher.npy", lambda values: npy(values - 5)),
        ("stacks/parent.npy", lambda values: npy(np.zeros_like(values))),
    ],
)
def test_columns_that_make_no_sense_are_damage(member, change, saved, tmp_path):
    def edit(name, data):
        return change(np.load(io.BytesIO(data))) if name == member else data

    with pytest.raises(nbprof.Error, match="damaged"):
        nbprof.load(rewritten(saved[1], tmp_path / "x", edit))


def test_cut_or_flipped_bytes_give_an_error_or_the_same_profile(saved, tmp_path):
    p, path = saved
    rng, whole, refused = random.Random(0), path.read_bytes(), 0
    for trial in range(200):
        data = bytearray(whole[: rng.randrange(len(whole))] if trial % 4 == 0 else whole)
        if trial % 4:
            data[rng.randrange(len(data))] ^= 1 << rng.randrange(8)
        (tmp_path / "x").write_bytes(data)
        try:
            assert repr(nbprof.load(tmp_path / "x")) == repr(p)
        except nbprof.Error:
            refused += 1
    assert refused > 100


def test_a_file_past_the_size_limit_is_refused(saved, monkeypatch):
    monkeypatch.setattr("nbprof._formats.limits.MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(nbprof.Error, match="past the limit"):
        nbprof.load(saved[1])


def test_a_failed_save_leaves_the_old_file_and_nothing_else(saved, tmp_path, monkeypatch):
    def disk_full(descriptor):
        raise OSError(28, "No space left on device")

    (target := tmp_path / "run.nbprof").write_text("old")
    monkeypatch.setattr(os, "fsync", disk_full)
    with pytest.raises(nbprof.Error, match="No space left"):
        saved[0].save(target)

    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("run.nbprof", "old")]


def test_a_folder_that_vanishes_during_the_block_does_not_lose_the_profile(tmp_path):
    (folder := tmp_path / "out").mkdir()
    with (  # noqa: PT012
        pytest.raises(nbprof.Error, match=r"nbprof\.last\(\)"),
        nbprof.profile(save=folder / "run.nbprof"),
    ):
        time.sleep(0.01)
        folder.rmdir()

    assert nbprof.last().wall_s >= 0.01
