"""What `%%opprof` costs on a train step that is sharded over four CPU devices.

The method is that of capture_cost.py. The exit status is 1 if the goal is missed.
"""

import argparse
import atexit
import os
import shutil
import sys
import tempfile

import jax

from benchmarks.capture_cost import TRAIN_SETUP, Workload, measure, report

SETUP = f"""{TRAIN_SETUP}
from jax.sharding import Mesh, NamedSharding, PartitionSpec

mesh = Mesh(jax.devices(), "batch")
x, y = jax.device_put((x, y), NamedSharding(mesh, PartitionSpec("batch")))
start = jax.device_put(start, NamedSharding(mesh, PartitionSpec()))
"""
# XLA's CPU collectives can deadlock when hundreds of calls are queued.
CELL = """\
params, state = start
for i in range(200):
    params, state, loss = step(params, state, x, y)
    if i % 10 == 9:
        loss.block_until_ready()
"""


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=15)
    parser.add_argument("--no-peer", action="store_true", help="leave out jax.profiler.trace")
    args = parser.parse_args()
    jax.config.update("jax_num_cpu_devices", 4)
    workload = Workload(SETUP, CELL, 1.1, rounds=args.rounds)
    os.environ["IPYTHONDIR"] = tempfile.mkdtemp()
    atexit.register(shutil.rmtree, os.environ["IPYTHONDIR"])  # After IPython's own last write.
    result = measure(workload, not args.no_peer)
    return int(not report("200 train steps on four devices", workload, result))


if __name__ == "__main__":
    sys.exit(main())
