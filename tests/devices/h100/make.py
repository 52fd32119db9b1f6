"""Compiles `model.py` for an H100. It needs `jax[cuda13]` on Linux, and no GPU.

    python -m tests.devices.h100.make

`model.pb` is the optimised module. `thunks.json` is XLA's own plan of a run: its CUDA graphs and
loops, and for each launch the op and, where XLA wrote the kernel, its name.
"""

import json
import re
import tempfile
from pathlib import Path

import jax
import numpy as np
from jax.experimental import topologies
from jax.sharding import NamedSharding, PartitionSpec

from tests.devices.h100.model import SHAPES, model

HERE = Path(__file__).parent
H100 = """platform_name: "CUDA"  device_description_str: "NVIDIA H100 80GB HBM3"
dnn_version_info { major: 9 minor: 8 }
gpu_device_info {
  cuda_compute_capability { major: 9 feature_extension: ACCELERATED_FEATURES }
  core_count: 132  fpus_per_core: 128  clock_rate_ghz: 1.98  threads_per_warp: 32
  threads_per_block_limit: 1024  threads_per_core_limit: 2048
  block_dim_limit_x: 2147483647  block_dim_limit_y: 65535  block_dim_limit_z: 65535
  registers_per_core_limit: 65536  registers_per_block_limit: 65536
  shared_memory_per_block: 49152  shared_memory_per_block_optin: 232448
  shared_memory_per_core: 233472  l2_cache_size: 52428800
  memory_bandwidth: 3352320000000  device_memory_size: 84978434048
}"""


def thunks(dump):
    """Nest the thunks by their indentation. The dump of their metadata has the same order."""
    metadata = next(dump.glob("*jit_model.thunk_metadata.txt")).read_text()
    ops = iter(re.findall(r'profile_annotation: "(.*)"', metadata))
    plan = next(dump.glob("*jit_model.thunk_sequence_after_thunk_passes.txt")).read_text()
    stack = [(-1, top := [])]
    for indent, kind, rest in re.findall(r"^( *)\d+: k(\w+)(.*)", plan, re.MULTILINE):
        while stack[-1][0] >= len(indent):
            stack.pop()
        kernel = re.search(r"kernel=(\w+)", rest)
        thunk = {"kind": kind, "op": next(ops), "kernel": kernel and kernel[1], "inside": []}
        stack[-1][1].append(thunk)
        stack.append((len(indent), thunk["inside"]))
    return top


def main():
    jax.config.update("jax_platforms", "cpu")
    jax.config.update("jax_hlo_source_file_canonicalization_regex", ".*/")
    gpus = topologies.get_topology_desc(platform="cuda", target_config=H100, topology="1x1x1")
    whole = NamedSharding(topologies.make_mesh(gpus, (1,), ("d",)), PartitionSpec())
    shapes = [jax.ShapeDtypeStruct(shape, np.float32, sharding=whole) for shape in SHAPES]
    with tempfile.TemporaryDirectory() as dump:
        # With nothing to tune on, XLA would give every product to Triton and none to cuBLAS.
        options = {"xla_gpu_autotune_level": 0, "xla_gpu_enable_triton_gemm": False}
        compiled = jax.jit(model).lower(*shapes).compile(options | {"xla_dump_to": dump})
        (HERE / "thunks.json").write_text(json.dumps(thunks(Path(dump)), indent=1) + "\n")
    module = compiled.runtime_executable().hlo_modules()[0]
    (HERE / "model.pb").write_bytes(module.as_serialized_hlo_module_proto())


if __name__ == "__main__":
    main()
