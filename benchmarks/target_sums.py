"""Compares the buffers at a program's peak with XLA's own total, for GPUs that are not there.

    python -m benchmarks.target_sums

It needs Linux and JAX's CUDA plugin.
"""

import jax.numpy as jnp

import nbprof
from nbprof._analysis.buffers.peaks import peaks
from nbprof._program import proto
from nbprof._program.memory.plan import MemoryPlan
from nbprof._program.module import Module
from tests.memory import models
from tests.targets.programs import Convolutions, Transformer, like, mesh_of, train_step

GOAL = 0.15


def steps():
    tokens, narrow = like(16, 1024, 512), like(16, 1024, 512, dtype=jnp.bfloat16)
    images, mesh = like(64, 128, 128, 3), mesh_of(data=8)
    yield "Transformer", ["t4", "a100-40gb", "h100"], train_step(Transformer(), tokens)
    yield "with remat", ["l4", "b200"], train_step(Transformer(remat=True), tokens)
    yield "without donation", ["a100-80gb"], train_step(Transformer(), tokens, donate=False)
    scanned = Transformer(depth=12, remat=True, is_scanned=True)
    yield "scanned, bf16", ["t4", "h200"], train_step(scanned, narrow)
    fused = Transformer(is_fused=True)
    yield "cuDNN attention", ["a100-80gb", "h100"], train_step(fused, narrow)
    yield "data parallel", ["8 x h100"], train_step(Transformer(), tokens, mesh=mesh)
    sharded = train_step(fused, narrow, mesh=mesh, shard_weights=True)
    yield "sharded weights, cuDNN", ["8 x a100-40gb", "8 x b200"], sharded
    yield "too large", ["t4"], train_step(Transformer(), like(16, 4096, 512))
    yield "Convolutions", ["t4", "h100"], train_step(Convolutions(), images)
    yield "Gradient of a scan", ["l4", "h100"], models.train_step(models.recurrent, donate=True)


def estimated_bytes(peak):
    """Leave XLA's buffer assignment out, as on a live GPU."""
    plan = MemoryPlan(Module(proto.reduced(peak.program.module.data)))
    return sum(span.bytes for span in plan.at(plan.peak))


def main():
    print("| Step | Target | XLA's total | Sum of buffers | Estimated |\n|---|---|---|---|---|")
    shares = []
    for name, targets, (step, arguments) in steps():
        for target in targets:
            p = nbprof.inspect(step, target=target)(*arguments)
            [peak] = peaks(p._trace)
            whole = peak.figures.total_bytes
            shares.append(p.memory(by="buffer").bytes.sum() / whole)
            sums = f"{shares[-1]:.1%} | {estimated_bytes(peak) / whole:.1%}"
            print(f"| {name} | {target} | {whole / 1e6:,.0f} MB | {sums} |", flush=True)
    worst = max(abs(share - 1) for share in shares)
    verdict = "met" if worst <= GOAL else "missed"
    print(f"At most {worst:.1%} off. The goal of {GOAL:.0%} is {verdict}.")


if __name__ == "__main__":
    main()
