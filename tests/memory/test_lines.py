import gc
import platform
import weakref

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax.sharding import Mesh, NamedSharding, PartitionSpec
from matplotlib.figure import Figure

import nbprof
from nbprof._jax import names
from nbprof._model.memory import EARLIER
from nbprof._record.memory import totals
from nbprof._record.memory.rows import disagreement
from tests.helpers import counting_compiles, heavy, matrix, run, run_script

MB = 1 << 20
in_place = jax.jit(lambda x: x + 1, donate_argnums=0)


def megabytes(count):
    return jnp.zeros((count * 256, 1024))


def held(profile, code):
    """Return the allocated, live and peak megabytes of the line that holds `code`."""
    table = profile.memory()
    [row] = table[table.code.str.contains(code, regex=False)].itertuples()
    return [round(n / MB, 2) for n in (row.allocated_bytes, row.live_bytes, row.peak_bytes)]


@pytest.fixture(scope="module")
def profile():
    small, large = megabytes(1), megabytes(4)
    with nbprof.profile(memory=True) as p:
        kept = small + 1
        passing = large + 2
        del passing
        late = small + 3
    del kept, late
    return p


def test_a_line_has_what_it_made_what_is_left_and_its_part_of_the_peak(profile):
    table = profile.memory()
    assert list(table) == ["file", "line", "code", "allocated_bytes", "live_bytes", "peak_bytes"]
    assert held(profile, "passing =") == [4, 0, 4]
    assert held(profile, "kept =") == [1, 1, 1]
    assert held(profile, "late =") == [1, 1, 0]
    assert table.code[0].startswith("passing")
    assert table.file.iloc[-1] == EARLIER
    assert table.live_bytes.iloc[-1] >= 5 * MB


def test_the_report_the_plot_and_a_saved_file_show_the_peak(profile, tmp_path):
    profile.save(tmp_path / "run.nbprof")
    loaded = nbprof.load(tmp_path / "run.nbprof")
    assert loaded.memory().equals(profile.memory())
    for shown in loaded._repr_mimebundle_().values():
        assert "Arrays peaked at" in shown
        assert "f32[1024,1024]" in shown
    curves = {one.get_label(): one for one in loaded.plot("memory", Figure().add_subplot()).lines}
    [level] = [one.get_ydata() for name, one in curves.items() if name.startswith("cpu:0")]
    assert level.max() - level[-1] == 3 * MB


def test_without_the_option_the_error_says_how_to_get_it():
    with nbprof.profile() as p:
        pass
    for ask in (p.memory, lambda: p.plot("memory")):
        with pytest.raises(nbprof.Error, match="memory=True"):
            ask()
    with pytest.raises(nbprof.Error, match="True or False"):
        nbprof.profile(memory="yes")


def test_a_donated_buffer_and_an_alias_count_once():
    x = megabytes(1)
    with nbprof.profile(memory=True) as p:
        states = [x + 1]
        for _ in range(10):
            states.append(in_place(states[-1]))
        alias = jax.device_put(states[-1], jax.devices()[0])
        del states
    assert not alias.is_deleted()
    assert held(p, "in_place")[:2] == [1, 1]
    assert p.memory().query("line > 0").peak_bytes.sum() == MB
    assert not p.findings or p.findings[0].kind != "memory-growth"


def test_shards_count_once_and_replicas_on_each_device():
    mesh, ones = Mesh(np.array(jax.devices()), ("x",)), np.ones((256, 1024))
    with nbprof.profile(memory=True) as p:
        split = jax.device_put(ones, NamedSharding(mesh, PartitionSpec("x")))
        shards = [shard.data for shard in split.addressable_shards]
        copies = jax.device_put(ones, NamedSharding(mesh, PartitionSpec())) * 2
        del split, shards[1:]
    assert held(p, "split =") == [1, 0.25, 1]
    assert held(p, "copies =")[1] == 4 * copies.nbytes / MB
    assert p.memory(by="device").device.tolist() == [f"cpu:{at}" for at in range(4)]


def test_no_array_is_kept_alive_and_dropped_work_is_still_waited_for():
    m = matrix()
    with nbprof.profile(memory=True, kernels="off") as p:
        result = weakref.ref(heavy(m))
        assert result() is None
        last = heavy(m)
        heavy(m)
    assert last.is_ready()
    assert p.memory().query("line > 0").live_bytes.sum() == m.nbytes


@pytest.mark.parametrize("memory", [False, True])
def test_a_functions_variables_die_with_it_without_a_collection(memory):
    def work():
        x = megabytes(1)
        with nbprof.profile(memory=memory):
            x + 1
        return weakref.ref(x)

    gc.disable()
    try:
        assert work()() is None
    finally:
        gc.enable()


def test_temporary_memory_is_that_of_the_very_program_and_nothing_compiles_again():
    @jax.jit
    def outer_sum(x):
        return jnp.sort(jnp.outer(x, x)).sum()

    small, large, new = (jnp.ones(size) for size in (64, 128, 256))
    planned = [outer_sum.lower(x).compile().memory_analysis() for x in (small, large, new)]
    outer_sum(small), outer_sum(large)
    with nbprof.profile(memory=True) as p:
        with counting_compiles() as compiled:
            outer_sum(small)
            outer_sum(large)
        outer_sum(new)
    assert not compiled
    table = p.memory(by="program").sort_values("line")
    assert table.temp_bytes.tolist() == [stats.temp_size_in_bytes for stats in planned]
    assert table.temp_bytes.min() > 0


def test_a_pause_and_a_reset_leave_the_peak_out_but_not_what_stays():
    x = megabytes(1)
    with nbprof.profile(memory=True) as p:
        early = [x + 1, x + 1, x + 1]
        del early[1:]
        nbprof.reset()
        nbprof.pause()
        unseen = [x + 2, x + 2, x + 2]
        del unseen[1:]
        nbprof.resume()
    assert held(p, "early =") == [1, 1, 1]
    assert held(p, "unseen =")[1:] == [1, 1]


def test_many_changes_are_thinned_but_the_peak_stays(monkeypatch):
    monkeypatch.setattr(totals, "MAX_LEVELS", 120)
    x, large = jnp.ones(8), megabytes(1)
    with nbprof.profile(memory=True, kernels="off") as p:
        for at in range(12_000):
            y = jnp.sin(large if at == 5_000 else x)
    [allocated, live, peak] = p.memory().iloc[0, -3:]
    assert (allocated, live, peak) == (MB + 11_999 * y.nbytes, y.nbytes, MB + y.nbytes)
    levels = p._trace.memory_levels
    assert len(levels.bytes[levels.device == 0]) <= 120
    assert p.memory(by="device").peak_bytes.sum() == p.memory().peak_bytes.sum()


def test_after_running_out_the_report_names_the_largest_holders(shell, capsys):
    run(shell, "def grow(n):\n    return jnp.zeros((n, n))")
    cell = "%%opprof --memory -o p\nheld = jnp.zeros((2000, 1000))\ngrow(1 << 24)"
    assert "RESOURCE_EXHAUSTED" in str(shell.run_cell(cell, store_history=True).error_in_exec)
    finding = shell.user_ns["p"].findings[0]
    assert (finding.kind, finding.location.function) == ("out-of-memory", "grow")
    assert "held = jnp.zeros((2000, 1000))" in [place.code for place in finding.related]
    assert "8.0 MB from In[" in finding.cause
    assert "Memory ran out" in capsys.readouterr().out

    with pytest.raises(MemoryError), nbprof.profile() as plain:
        raise MemoryError
    assert any("--memory" in note for note in plain.notes)


def test_jax_is_put_back_and_the_tracker_lets_go():
    owners = [names.find(name) for name in ("Array", "xla_client", "ResultHandler")]
    before = [dict(vars(owner)) for owner in owners]
    with nbprof.profile(memory=True):
        x = megabytes(1)
    gc.collect()
    assert [dict(vars(owner)) for owner in owners] == before
    assert not weakref.getweakrefs(x)


def test_it_follows_a_block_that_imports_jax_and_agrees_with_the_c_heap(tmp_path):
    source = """
        import ctypes, nbprof

        class Heap(ctypes.Structure):
            _fields_ = [(f"field{at}", ctypes.c_size_t) for at in range(10)]

        def in_use():
            heap = ctypes.CFUNCTYPE(Heap)(("mallinfo2", ctypes.CDLL(None)))()
            return heap.field4 + heap.field7  # In mapped blocks, and in the others.

        with nbprof.profile(memory=True, kernels="off") as p:
            import jax
            jax.config.update("jax_num_cpu_devices", 2)
            double = jax.jit(lambda x: x * 2)
            x = jax.numpy.ones((1000, 2000))
            kept = [double(x).block_until_ready()]
            before = in_use()
            kept += [double(x).block_until_ready() for _ in range(10)]
            grown = in_use() - before
        print(jax.device_count(), p.memory().live_bytes[0], grown)
    """
    if platform.libc_ver()[0] != "glibc":
        pytest.skip("This reads glibc's heap.")
    devices, ours, heap = map(int, run_script(tmp_path, source).split())
    assert (devices, ours) == (2, 80_000_000)
    assert heap == pytest.approx(ours, rel=0.05)


def test_an_allocator_that_says_otherwise_gets_a_note():
    assert not disagreement("gpu:0", 10**9, 1_020_000_000)
    [note] = disagreement("gpu:0", 10**9, 2 * 10**9)
    assert "2.0 GB in use" in note
