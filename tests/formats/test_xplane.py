from nbprof._formats.xplane import cpu
from nbprof._formats.xplane.space import XSpace, parse

STATS = {name: key for key, name in enumerate(["hlo_op", "run_id", "_p", "_c"], 1)}


def kernels_of(*threads):
    """Each thread is a list of a name, a start and an end in µs, and the kernel's flow id."""
    space = XSpace()
    plane, names = space.planes.add(name=b"/host:CPU"), {}
    for events in threads:
        line = plane.lines.add()
        for name, start, end, flow in events:
            key = names.setdefault(name, len(names) + 1)
            event = line.events.add(
                metadata_id=key, offset_ps=start * 10**6, duration_ps=(end - start) * 10**6
            )
            for stat in ["_c"] if name.startswith("end: ") else ["hlo_op", "run_id", "_p"]:
                value = {"int64_value": flow if stat[0] == "_" else 1}
                value = {"str_value": name.encode()} if stat == "hlo_op" else value
                event.stats.add(metadata_id=STATS[stat], **value)
    for entries, keys in ((plane.event_metadata, names), (plane.stat_metadata, STATS)):
        for name, key in keys.items():
            entries.add(key=key).value.name = name.encode()
    kernels = cpu.read(parse(space.SerializeToString()).planes[0])[0]
    return {kernel.name: (kernel.start_ns // 1000, kernel.end_ns // 1000) for kernel in kernels}


def test_a_parallel_kernel_ends_where_those_that_waited_for_it_begin():
    waiting = [("dot", 900, 5000, 2), ("sort", 5010, 7000, 3), ("end: sin", 7005, 7006, 1)]
    assert kernels_of([("sin", 0, 300, 1)], waiting)["sin"] == (0, 900)


def test_it_does_so_too_if_its_mark_comes_long_after_the_run_has_ended():
    caller = [("sin", 0, 300, 1), ("ThunkExecutor::Execute (wait for completion)", 303, 7030, 9)]
    waiting = [("dot", 400, 7000, 2), ("end: sin", 8200, 8201, 1)]
    assert kernels_of(caller, waiting) == {"sin": (0, 400), "dot": (400, 7000)}


def test_it_ends_at_its_mark_if_the_thread_went_back_to_work_on_it():
    independent = [("dot", 100, 500, 2), ("end: sin", 900, 901, 1)]
    assert kernels_of([("sin", 0, 300, 1)], independent)["sin"] == (0, 900)


def test_a_sort_and_the_copy_that_it_makes_first_are_one_kernel():
    assert kernels_of([("sort.0", 0, 10, 1), ("sort.0", 11, 90, 2)]) == {"sort.0": (0, 90)}
