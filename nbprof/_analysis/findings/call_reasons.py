"""The reasons for which a jitted call is slow to make, each with its price and its fix."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from nbprof._analysis.findings.ledger import DEVICE, DISPATCH, JAX, MOST, PYTHON, Claim, Ledger
from nbprof._analysis.findings.regions import Region
from nbprof._analysis.findings.wording import code
from nbprof._model import Kind, Trace
from nbprof._model.table import Column
from nbprof._units import counted

MANY_LEAVES = 200  # In and out. A small model with its optimiser has fewer.
LEAVES_SHARE = 0.5  # Of their loop. Any large model has many leaves, so they must be most of it.
FIXED_LEAVES = 10  # A call with no arguments takes about as long as this many leaves add.
FAST_PATH_SHARE = 0.1  # Of the time of a call that misses it.


class Calls(NamedTuple):
    """The calls that one line makes of one function, or through one transformation."""

    line: Region
    sites: Column
    row: int  # In `CallFacts`, of the site with most calls.
    site: int
    calls: int
    name: str  # In backticks.


class Reason(NamedTuple):
    claims: list[Claim]
    title: str
    cause: str
    fix: str


def _in_calls(ledger: Ledger, calls: Calls, share: float, limit_ns: float = np.inf) -> list[Claim]:
    """Claim a share of dispatch, and of the waiting that the calls' kernels do not explain.

    A slow dispatch passes for waiting, and XLA's threads also work on each leaf.
    """
    seen = calls.sites[~np.isnan(ledger.kernel_ns[calls.sites])]
    dispatch_ns, waiting_ns = ledger.left(calls.sites, DISPATCH), ledger.left(seen, DEVICE)
    share = min(share, limit_ns / max(dispatch_ns + waiting_ns, 1))
    return [
        Claim(calls.sites, (DISPATCH,), share * dispatch_ns),
        Claim(seen, (DEVICE,), share * waiting_ns),
    ]


def _transformed(ledger: Ledger, calls: Calls) -> Reason | None:
    trace, rows = ledger.trace, calls.line.sites
    if not (name := ledger.text(trace.call_facts.transformation[calls.row])):
        return None
    launches = trace.sites.count * ledger.is_op
    if launches[calls.sites].sum() < launches[rows].sum() / 4:
        return None  # It is mostly eager code, which has a finding of its own.
    ops = rows[trace.sites.kind[rows] == Kind.OP]
    return Reason(
        [Claim(rows, (JAX,)), Claim(ops, (DISPATCH,))],
        f"go through {code(name)} outside `jit`",
        f"The function is jitted, but the {code(name)} around it is not. So JAX transforms it in "
        "Python on every call, and misses its fast dispatch in C++.",
        f"Put `jit` outermost, and make the function once, before the loop: "
        f"`jax.jit(jax.{name}(f))`."
        if name not in ("jvp", "vjp")
        else f"Put `jit` outermost: call `jax.{name}` inside a function that is jitted once.",
    )


def _wrapper_files(trace: Trace, site: int) -> str:
    """Return the files of the library frames between the user's line and a call."""
    path = trace.path(int(trace.sites.stack[site]))
    inside = path[path.index(trace.line_of(int(trace.sites.stack[site]))) :] if path else ()
    files = (trace.location(frame).file for frame in inside if trace.library(frame))
    return " ".join(files).replace("\\", "/")


def _walks_once(trace: Trace, site: int) -> bool:
    """Tell a call through `nnx.cached_partial` or `nnx.jit_partial`, which is the fix already."""
    names = (trace.location(frame).function for frame in trace.path(int(trace.sites.stack[site])))
    return any("cached_partial" in name or "PartialWrapped" in name for name in names)


def _wrapped(ledger: Ledger, calls: Calls) -> Reason | None:
    trace, own = ledger.trace, calls.line.own
    files, arrays = _wrapper_files(trace, calls.site), trace.call_facts.inputs[calls.row]
    # Eager ops on the same line have Python of their own.
    launches = trace.sites.count * ledger.is_op
    share = calls.calls / max(launches[own].sum(), 1)
    claims = [Claim(own, (JAX,), share * ledger.left(own, JAX))]
    # The time of a small helper may have been charged to the line that calls it.
    callers = (one for one in calls.line.lineage[:-1] if launches[one.sites].sum() == calls.calls)
    claims += [Claim(one.own, (JAX,)) for one in callers]
    if "flax/nnx/" in files and not _walks_once(trace, calls.site):
        return Reason(
            claims,
            "spend their time in the Python of `nnx.jit`",
            "On every call, Flax NNX walks the graph of the modules to split off their "
            f"{counted(arrays, 'array')}, and again to write the results back.",
            "Walk it once: `graphdef, state = nnx.split((model, optimizer))` before the loop, pass "
            "`state` through a `jax.jit` step that calls `nnx.merge(graphdef, state)` and returns "
            "the new state, and `nnx.update` after the loop. "
            "`nnx.cached_partial(step, model, optimizer)` is a smaller change that saves most.",
        )
    if "equinox/_jit" in files:
        blocks = own[(trace.sites.kind[own] == Kind.SYNC) & (trace.sites.count[own] > 0)]
        blocks = blocks[["equinox/_jit" in _wrapper_files(trace, at) for at in blocks.tolist()]]
        late = calls.sites[ledger.is_latency()[calls.sites]]
        return Reason(
            [*claims, Claim(np.concatenate([blocks, late]), (DEVICE,))],
            "spend their time in the Python of `eqx.filter_jit`",
            f"On every call, Equinox flattens the pytrees of the arguments, partitions their "
            f"leaves into {counted(arrays, 'array')} and a static rest, rebuilds the modules of "
            f"the result{', and waits for it' if len(blocks) else ''}.",
            "Do that once, before the loop: `params, static = eqx.partition(model, eqx.is_array)` "
            "and `leaves, treedef = jax.tree.flatten(params)`. Pass `leaves` through a `jax.jit` "
            "step that unflattens and combines them. Or run many steps in each call, with "
            "`jax.lax.scan`. If the function is a library's, call it inside a `jax.jit` of yours.",
        )
    return None


def _off_fast_path(ledger: Ledger, calls: Calls) -> Reason | None:
    facts, own = ledger.trace.call_facts, calls.line.own
    obstacle = ledger.text(facts.obstacle[calls.row])
    if not obstacle or facts.slow_calls[calls.row] < MOST * ledger.trace.sites.count[calls.site]:
        return None
    claims = [Claim(calls.sites, (DISPATCH,), (1 - FAST_PATH_SHARE) * ledger.left(own, DISPATCH))]
    title, cause = "miss the fast path of `jit`", "JAX dispatches it in Python, and not in C++"
    if obstacle == "ref":
        return Reason(
            claims,
            title,
            f"The function uses a mutable `Ref` from outside, so {cause}.",
            "Pass a plain array, return the new one and donate it with `donate_argnums`. Or run "
            "many steps in each call, with `jax.lax.scan`.",
        )
    return Reason(
        claims,
        title,
        "The function has a side effect, such as `jax.debug.print` or a callback. Even on calls "
        f"where that does not run, {cause}.",
        "Remove the print or callback from the step, and return the values to log. Or run many "
        "steps in each call, with `jax.lax.scan`.",
    )


def _hashed(ledger: Ledger, calls: Calls) -> Reason | None:
    facts = ledger.trace.call_facts
    if not (name := ledger.text(facts.static[calls.row])):
        return None
    return Reason(
        _in_calls(ledger, calls, 1, facts.hash_ns[calls.row] * calls.calls),
        f"spend their time hashing the static argument {code(name)}",
        "`jit` hashes and compares each static argument on every call, to find its program.",
        f"Close over {code(name)}, or bind it with `functools.partial` before `jax.jit`. If it is "
        "data, pass it as an array. A class can also work out its hash once, and keep it.",
    )


def _flattened(ledger: Ledger, calls: Calls) -> Reason | None:
    facts, row = ledger.trace.call_facts, calls.row
    if not facts.nodes[row]:
        return None
    # A result of the same size is rebuilt, which takes about as long as flattening.
    trips = 1 + min(facts.outputs[row] / max(facts.inputs[row], 1), 1)
    return Reason(
        _in_calls(ledger, calls, 1, facts.flatten_ns[row] * trips * calls.calls),
        "spend their time flattening pytrees",
        f"The arguments hold {counted(facts.inputs[row], 'array')} in "
        f"{counted(facts.nodes[row], 'custom pytree node')}, such as "
        f"{code(ledger.text(facts.node_type[row]))}, whose flattening runs Python on every call.",
        "Flatten once, before the loop: "
        f"`leaves, treedef = jax.tree.flatten({_largest(ledger, row)})`. Pass `leaves`, and "
        "unflatten inside the jitted function. Stacking like leaves into one array, or many steps "
        "in one `jax.lax.scan`, saves more.",
    )


def _many_leaves(ledger: Ledger, calls: Calls) -> Reason | None:
    facts, row = ledger.trace.call_facts, calls.row
    if (leaves := int(facts.inputs[row] + facts.outputs[row])) < MANY_LEAVES:
        return None
    if ledger.trace.sites.scalars[calls.site] > leaves / 4:
        return None  # Python numbers are sent, which is a finding about transfers.
    claims = _in_calls(ledger, calls, leaves / (leaves + FIXED_LEAVES))
    # Freeing a result takes about as long as making it, and passes for the loop's own Python.
    freeing_ns = ledger.left(calls.sites, DISPATCH) * facts.outputs[row] / leaves
    loop = ledger.loop_of(calls.site).sites
    claims.append(Claim(loop, (PYTHON,), freeing_ns))
    if ledger.price(claims) < LEAVES_SHARE * ledger.left(loop, PYTHON, DISPATCH, DEVICE):
        return None
    mostly_results = facts.outputs[row] > 2 * facts.inputs[row]
    what = "the results" if mostly_results else f"the leaves of {code(_largest(ledger, row))}"
    return Reason(
        claims,
        f"each pass {leaves:,} separate arrays",
        f"The pytrees of the arguments have {facts.inputs[row]:,} leaves, and the results "
        f"{facts.outputs[row]:,}. Flattening and dispatch take time for each leaf, however small.",
        f"Stack {what} that have one shape into one array with `jnp.stack`, and use `jax.vmap` or "
        "`jax.lax.scan` over it, or join them with `jax.flatten_util.ravel_pytree`. Or run many "
        "steps in each call, with `jax.lax.scan`.",
    )


def _largest(ledger: Ledger, row: int) -> str:
    return ledger.text(ledger.trace.call_facts.largest[row]) or "tree"


# The first that matters is reported. A wrapper has to go before its leaves can be stacked.
REASONS: tuple[Callable[[Ledger, Calls], Reason | None], ...] = (
    *(_transformed, _wrapped, _off_fast_path),
    *(_hashed, _many_leaves, _flattened),
)
