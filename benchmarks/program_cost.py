"""How long it takes to analyse a large program, and what follows a cell.

    python benchmarks/program_cost.py [CHECKOUT] [--sizes N ...] [--cells NAME ...]

The large programs are copies of a transformer's training step, joined into one module. The time
after a cell is its attribution and its report, beside those of another checkout of nbprof, in
alternating rounds. All times are the process's CPU time.
"""

import argparse
import gc
import itertools
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path
from unittest import mock

import jax
import jax.numpy as jnp
import optax
from flax import linen as nn

import nbprof

ROUNDS = 9
LOCAL_ID = 0xFFFF_FFFF
ROOT = Path(__file__).parents[1]


class Block(nn.Module):
    @nn.compact
    def __call__(self, x):
        mask = nn.make_causal_mask(x[..., 0])
        x = x + nn.MultiHeadDotProductAttention(4)(nn.LayerNorm()(x), mask=mask)
        hidden = nn.gelu(nn.Dense(256)(nn.LayerNorm()(x)))
        return x + nn.Dense(64)(hidden)


class Transformer(nn.Module):
    @nn.compact
    def __call__(self, tokens):
        x = nn.Embed(256, 64)(tokens)
        for _ in range(4):
            x = Block()(x)
        return nn.Dense(256)(x)


class Perceptron(nn.Module):
    @nn.compact
    def __call__(self, tokens):
        x = jax.nn.one_hot(tokens, 256)
        for _ in range(3):
            x = nn.relu(nn.Dense(256)(x))
        return x


def training(model):
    tokens, optimiser = jnp.zeros((4, 64), int), optax.adam(1e-3)

    @jax.jit
    def start():
        weights = model.init(jax.random.key(0), tokens)
        return weights, optimiser.init(weights)

    def loss(weights):
        logits = model.apply(weights, tokens)
        return optax.softmax_cross_entropy_with_integer_labels(logits, tokens).mean()

    @jax.jit
    def step(weights, moments):
        updates, moments = optimiser.update(jax.grad(loss)(weights), moments)
        return optax.apply_updates(weights, updates), moments

    return step, start


def steps(model):
    step, start = training(model)
    first = start()

    def cell():
        state = first
        for _ in range(5):
            state = step(*state)
        return state

    return cell


def eager():
    x = jnp.ones((64, 64))

    def cell():
        y = x
        for _ in range(200):
            y = jnp.tanh(y @ x) + y.mean()
        return y

    return cell


def nuts():
    import numpyro
    from numpyro import distributions, infer

    x = jax.random.normal(jax.random.key(0), (500, 8))

    def model():
        weights = numpyro.sample("weights", distributions.Normal(jnp.zeros(8)))
        scale = numpyro.sample("scale", distributions.HalfNormal())
        numpyro.sample("y", distributions.Normal(x @ weights, scale), obs=jnp.sin(x).sum(1))

    @jax.jit
    def sample(key):
        mcmc = infer.MCMC(infer.NUTS(model), num_warmup=20, num_samples=20, progress_bar=False)
        mcmc.run(key)
        return mcmc.get_samples()

    return lambda: sample(jax.random.key(1))


CELLS = {
    "eager": eager,
    "mlp": lambda: steps(Perceptron()),
    "gpt": lambda: steps(Transformer()),
    "nuts": nuts,
}


def serve():
    """Answer each cell's name with the seconds that follow one run of it."""
    cells = {}
    for name in map(str.strip, sys.stdin):
        if name not in cells:
            cells[name] = CELLS[name]()
            jax.block_until_ready(cells[name]())
        gc.collect()
        with nbprof.profile() as profile:
            jax.block_until_ready(cells[name]())
            begin = time.process_time()
        profile._repr_mimebundle_()
        print(time.process_time() - begin, flush=True)


def after_cells(checkout, names):
    def server(root):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        env = os.environ | {"PYTHONPATH": str(root)}
        return subprocess.Popen([sys.executable, __file__, "--serve"], env=env, **pipes)

    def seconds(process, name):
        print(name, file=process.stdin, flush=True)
        return float(process.stdout.readline())

    print(f"After a cell, against {checkout}. The goal is 1.2 times at most.")
    with server(checkout) as theirs, server(ROOT) as ours:
        for name in names:
            pairs = [(seconds(theirs, name), seconds(ours, name)) for _ in range(ROUNDS + 1)][1:]
            before, after = (statistics.median(side) * 1e3 for side in zip(*pairs, strict=True))
            ratio = statistics.median(after / before for before, after in pairs)
            print(f"  {name:6} {before:5.0f} ms -> {after:5.0f} ms  {ratio:.2f} times")


def joined(data, copies):
    """Return a module that does so many times what `data` does, each in scopes of its own."""
    from nbprof._program import proto

    one, whole = proto.parse(data), proto.parse(data)
    *called, entry = one.computations
    for field in ("computations", "schedule", "traced"):
        whole.ClearField(field)
    arguments = [op for op in one.traced if not op.op_name]
    whole.traced.extend(arguments)
    main, numbers, results = type(entry)(name=entry.name, id=0), itertools.count(1), []
    parameters = {
        (entry.id, op.id & LOCAL_ID): next(numbers)
        for op in entry.instructions
        if op.opcode == "parameter"
    }
    for copy in range(copies):
        scoped = lambda name, copy=copy: name.replace("/", f"/copy_{copy}/", 1)  # noqa: E731
        ids, targets = dict(parameters), {each.id: next(numbers) for each in called}
        for old in one.computations:
            new = main
            if old.id != entry.id:
                new = whole.computations.add(name=f"{old.name}.{copy}", id=targets[old.id])
            for op in old.instructions:
                own = old.id, op.id & LOCAL_ID
                if copy and own in parameters:
                    continue
                new.instructions.append(op)
                added = new.instructions[-1]
                added.id, added.name = ids.setdefault(own, next(numbers)), f"{op.name}.{copy}"
                added.operand_ids[:] = [ids[old.id, key & LOCAL_ID] for key in op.operand_ids]
                added.called_ids[:] = [targets[key] for key in op.called_ids]
                added.metadata.op_name = scoped(op.metadata.op_name)
            new.root_id = ids[old.id, old.root_id & LOCAL_ID]
        results.append(main.root_id)
        shift = len(whole.traced) - len(arguments)
        for op in one.traced[len(arguments) :]:
            inputs = [at + shift if at >= len(arguments) else at for at in op.inputs]
            whole.traced.add(
                frame=op.frame, op_name=scoped(op.op_name), inputs=inputs, sizes=op.sizes
            )
    main.root_id = next(numbers)
    main.instructions.add(name="all", opcode="tuple", id=main.root_id, operand_ids=results)
    whole.computations.append(main)
    return whole.SerializeToString()


def large_programs(sizes):
    from nbprof import _inspect
    from nbprof._program.graph import Graph

    step, start = training(Transformer())
    with mock.patch.object(_inspect, "inspection", wraps=_inspect.inspection) as made:
        small = nbprof.inspect(step)(*jax.eval_shape(start))
    small.instructions(), small._repr_mimebundle_()  # Imports are no part of the analysis.
    (recording, program, *rest), named = made.call_args
    each = len(Graph(program.module).instructions)
    print("A program's lines, kernels and ops. The goal is 2 s for 50,000, and linear beyond.")
    for size in sizes:
        copies = -(-size // each)
        large = program._replace(module=joined(program.module, copies), text="")
        gc.collect()
        times = [time.process_time()]
        profile = nbprof.Profile(_inspect.inspection(recording, large, *rest, **named))
        times.append(time.process_time())
        for stage in (profile.instructions, profile.kernels, profile._repr_mimebundle_):
            stage()
            times.append(time.process_time())
        read, ops, kernels, report = (end - begin for begin, end in itertools.pairwise(times))
        total, count = read + ops + kernels, copies * each
        print(
            f"  {count:9,} instructions: {total:5.2f} s, {total / count * 1e6:.0f} µs each "
            f"(lines {read:.2f}, ops {ops:.2f}, kernels {kernels:.2f}); "
            f"then the report {report:.2f} s"
        )
        del profile, stage


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("checkout", nargs="?", help="another nbprof, to compare with")
    parser.add_argument("--sizes", nargs="*", type=int, default=[50_000, 500_000])
    parser.add_argument("--cells", nargs="*", choices=CELLS, default=list(CELLS))
    parser.add_argument("--serve", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.serve:
        serve()
    elif options.sizes:
        large_programs(options.sizes)
    if options.checkout:
        after_cells(options.checkout, options.cells)


if __name__ == "__main__":
    main()
