"""Kernels inside CUDA graphs, in a program that XLA has compiled for an H100."""

import itertools
from collections import Counter
from pathlib import Path

import jax
import numpy as np
import pytest

import nbprof
from nbprof._formats.xplane.graphs import FLAG
from nbprof._formats.xplane.space import XSpace
from tests.devices.h100 import model
from tests.devices.stand_ins import Launch, h100_launches, h100_module, write_gpu_run
from tests.formats import xspaces

LINES = {
    text.partition("  # ")[2]: number
    for number, text in enumerate(Path(model.__file__).read_text().splitlines(), 1)
}
PRODUCTS = [f"{which} product" for which in ("first", "second", "third", "fourth")]
PRODUCT_FLOPS = 2 * model.SIZE**3
THIRD = "custom-call.10"

compiled = jax.jit(model.model)


def inputs():
    return jax.device_put([np.full(shape, 0.01, np.float32) for shape in model.SHAPES])


def load(tmp_path, plan, edit=lambda space: None):
    """Return the profile of a file with two runs of `plan`, in which each kernel takes 10 µs."""
    space, correlations = XSpace(), itertools.count(1)
    hlo = b"\x0a" + XSpace(errors=[h100_module()]).SerializeToString()[1:]
    xspaces.plane(space, "/host:metadata").describe("jit_model(7)", **{"Hlo Proto": hlo})
    python = xspaces.plane(space, "/host:CPU").line("python")
    length = 10 * sum(len(launch.kernels) for launch in plan)
    for begin in (0, 1000):
        xspaces.call(xspaces.plane(space, "/host:CPU"), python, "model", begin, begin + 50)
        times = begin + 10, begin + 20, begin + 20 + length
        write_gpu_run(
            space, python, plan, times, correlations, hlo_module="jit_model", program_id=7
        )
    edit(space)
    (path := tmp_path / "host.xplane.pb").write_bytes(space.SerializeToString())
    return nbprof.load(path)


def line_of_each(p):
    """Return the line of each kernel that ran, in order, or 0."""
    kernels = p.events().query("kind == 'kernel'").sort_values("start_ns")
    return kernels.line.fillna(0).astype(int).tolist()


def flops_by_line(p):
    flops = p.kernels().groupby("line").flops.sum()
    return {name: flops.get(line, 0) for name, line in LINES.items() if "product" in name}


def graph_notes(p):
    return [note for note in p.notes if FLAG in note]


def test_a_file_has_the_same_lines_with_graphs_as_without(tmp_path):
    plain, p = (load(tmp_path, h100_launches(graphs=graphs)) for graphs in (False, True))
    kernels = [name for launch in h100_launches() for name, _ in launch.kernels] * 2
    found = list(zip(kernels, line_of_each(p), line_of_each(plain), strict=True))
    # Only a fill between two products could be of either.
    assert {name for name, line, true_line in found if line != true_line} == {"Memset"}
    assert all(line in (0, true_line) for _, line, true_line in found)
    assert not graph_notes(plain)
    softmaxes = [line for name, line, _ in found if name == "triton_softmax_6"]
    assert softmaxes == [LINES["first softmax"], LINES["second softmax"]] * 2
    assert {line for name, line, _ in found if name == "sort_6_1"} == {LINES["the sort"]}


def test_a_library_kernel_that_could_be_of_two_ops_goes_to_neither(tmp_path):
    p = load(tmp_path, without_fills(h100_launches(split_k=[THIRD])))
    assert line_of_each(p)[4:7] == [LINES["third product"], 0, LINES["fourth product"]]
    [note] = graph_notes(p)
    assert note.startswith("3% of the kernels' time")


def without_fills(plan):
    plan = [one._replace(kernels=[k for k in one.kernels if k[0] != "Memset"]) for one in plan]
    return [one for one in plan if one.kernels]


def test_a_run_that_does_not_fit_the_schedule_goes_only_by_names_that_are_sure(tmp_path):
    first, *rest = without_fills(h100_launches())
    p = load(tmp_path, [first._replace(kernels=first.kernels[::-1]), *rest])
    lines = dict(zip([name for name, _ in first.kernels[::-1]], line_of_each(p), strict=False))
    assert lines.pop("sort_6_1") == LINES["the sort"]
    assert set(lines.values()) == {0}
    assert graph_notes(p)


def test_a_file_that_has_lost_its_last_kernels_is_unknown_from_there(tmp_path):
    def drop(space):
        del xspaces.plane(space, "/device:GPU:0").message.lines[0].events[-30:]
        host = xspaces.plane(space, "/host:CPU")
        host.event(host.message.lines[0], "sleep", 2000, 5000)

    p = load(tmp_path, h100_launches(graphs=False), drop)
    assert any("lost its last events" in note for note in p.notes)
    last = p.events().query("kind == 'kernel'").sort_values("start_ns").iloc[-1]
    assert p.devices().unknown_s[0] == pytest.approx(5e-3 - last.start_ns / 1e9 - 1e-5)


@pytest.mark.parametrize(
    ("op", "collective"),
    [
        ("all-to-all-start.1", "all-to-all"),
        ("collective-permute-start", "collective-permute"),
        ("command_buffer_1", "send-recv"),
    ],
)
def test_an_all_to_all_is_known_by_its_op_and_not_by_its_kernel(tmp_path, op, collective):
    name = "ncclDevKernel_SendRecv(ncclDevKernelArgsStorage<4096ul>)"
    assert set(load(tmp_path, [Launch(op, [(name, op)])]).kernels().collective) == {collective}


def check_lines(p, runs):
    expected = dict.fromkeys(PRODUCTS, runs * PRODUCT_FLOPS)
    expected["product in the loop"] = 3 * runs * PRODUCT_FLOPS
    assert flops_by_line(p) == pytest.approx(expected, rel=0.05)
    lines = Counter(line_of_each(p))
    assert lines[LINES["first softmax"]] == lines[LINES["second softmax"]] >= runs
    assert lines[LINES["the sort"]] >= runs <= lines[LINES["the convolution"]]


def test_live_kernels_in_graphs_reach_their_lines_from_the_first_call(gpu):
    gpu.plan, arguments = without_fills(h100_launches()), inputs()
    with nbprof.profile(kernels="all") as p:
        for _ in range(2):
            compiled(*arguments)
    check_lines(p, 2)
    assert not graph_notes(p)
    assert set(p.kernels().query("name == 'cudnn-conv.1'").calls) == {2}


def test_live_kernels_that_stay_in_doubt_are_noted_with_the_flag(gpu):
    gpu.plan, arguments = without_fills(h100_launches(split_k=[THIRD])), inputs()
    compiled(*arguments).block_until_ready()
    with nbprof.profile(kernels="all") as p:
        compiled(*arguments)
    assert len(graph_notes(p)) == 1
    assert f"{THIRD} or custom-call.11" in set(p.kernels().name)
    assert flops_by_line(p)["first product"] == PRODUCT_FLOPS


def test_kernels_in_the_graphs_of_a_real_gpu_reach_their_lines_or_are_noted():
    if jax.default_backend() != "gpu":
        pytest.skip("This test needs a GPU.")
    arguments = inputs()
    jax.block_until_ready([compiled(*arguments) for _ in range(3)])
    with nbprof.profile(kernels="all") as p:
        compiled(*arguments)
    assert LINES["first softmax"] in line_of_each(p)
    assert LINES["second softmax"] in line_of_each(p)
    if not graph_notes(p):
        check_lines(p, 1)
