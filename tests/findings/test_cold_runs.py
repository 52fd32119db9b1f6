"""Compiles and imports hide nothing of the steady part, and are never passed over in silence."""

import jax
import jax.numpy as jnp
import pytest

import nbprof
from nbprof._analysis.findings import review
from nbprof._attribute.attribute import attribute
from nbprof._model import Frame, Kind, TraceBuilder
from nbprof._model.compiles import Compiles
from tests.findings.cases.registry import forget_compiles
from tests.findings.test_review import said
from tests.recordings import archive
from tests.recordings.plugin import SAVED
from tests.views.traces import MS, cell

LOOP = "for row in rows:\n    x = jnp.sin(row)\n"


def script(first_line, *, python_ms=0, compile_ms=0, loop_compiles=1, inner=()):
    """Return the profile of a first statement, and then of an eager loop that takes 60 ms."""
    source = f"{first_line}\n{LOOP}".splitlines(keepends=True)
    builder = TraceBuilder(lambda file: (file, source if file == "a.py" else ["work()\n"]))
    builder.track("MainThread")
    first, body = ((Frame("a.py", line, "<module>", ""),) for line in (1, len(source)))

    def site(path, kind, cause, ms, **columns):
        builder.site(path, kind=kind, cost_ns=ms * MS, **{cause: ms * MS}, **columns)

    site((*first, *inner), Kind.PYTHON, "python_ns", python_ms)
    site(first, Kind.COMPILE, "compile_ns", compile_ms, name="train", count=1)
    site(body, Kind.COMPILE, "compile_ns", 0, name="sin", count=loop_compiles)
    site(body, Kind.OP, "dispatch_ns", 60, name="sin", count=3000, eager=True)
    name, stack = builder.string("train"), builder.stack(first)
    builder.set_table(Compiles.of(1, name=name, stack=stack, duration_ns=compile_ms * MS))
    return nbprof.Profile(builder.build((python_ms + compile_ms + 60) * MS, has_kernels=True))


def kinds(p):
    return [finding.kind for finding in p.findings]


def test_a_cold_eager_loop_is_found(recorded):
    def live():
        rows = jnp.ones((500, 16))
        forget_compiles()
        with nbprof.profile():
            jax.block_until_ready([row / jnp.linalg.norm(row) for row in rows])

    p = recorded(live)
    assert p.breakdown()["compile"] > p.wall_s / 2
    assert kinds(p) == ["eager-loop"]


@pytest.mark.parametrize("compile_ms", [0, 500, 51_000])
def test_a_compile_of_any_length_leaves_the_finding_as_it_is(compile_ms):
    assert script("train()", compile_ms=compile_ms).findings == script("train()").findings
    assert kinds(script("train()")) == ["eager-loop"]


def test_a_long_compile_is_named_beside_other_findings():
    text = said(script("train()", compile_ms=51_000))

    assert "Not judged, of the rest: 51.0 s of tracing and compiling, mostly `train`." in text
    assert "Without compiling and imports, the run takes about 60.0 ms." in text


def test_a_long_compile_is_named_in_a_run_that_is_far_longer():
    text = said(script("train()", compile_ms=51_000, python_ms=3_600_000))
    assert "51.0 s of tracing and compiling" in text


def test_calls_that_are_mostly_first_calls_are_no_eager_loop():
    assert kinds(script("train()", compile_ms=5000, loop_compiles=1000)) == []


@pytest.mark.parametrize(("python_ms", "found"), [(50, False), (2000, True)])
def test_python_beside_a_long_compile_is_found_if_anyone_would_notice(python_ms, found):
    assert ("python" in kinds(script("load()", python_ms=python_ms, compile_ms=51_000))) == found


@pytest.mark.parametrize(
    "statement",
    [
        "import jax",
        "import jax, flax.linen as nn; import optax",
        "from flax import (\n    nnx,\n)",
        "tf = importlib.import_module('tensorflow')",
        "if wanted: import torch",
    ],
)
def test_imports_are_left_out_and_named(statement):
    p = script(statement, python_ms=4000)

    assert p.findings[0].seconds == script("pass").findings[0].seconds
    assert kinds(p) == ["eager-loop"]
    assert "Not judged, of the rest: 4.00 s of imports." in said(p)


@pytest.mark.parametrize(
    ("statement", "inner"),
    [
        ("import data; data.load()", ()),
        ("imported = load('import x')", ()),
        ("import train", (Frame("train.py", 1, "<module>", ""),)),
    ],
)
def test_work_that_only_looks_like_an_import_is_judged(statement, inner):
    p = script(statement, python_ms=4000, inner=inner)

    assert kinds(p) == ["python"]
    assert "of imports" not in said(p)


@pytest.mark.parametrize("path", sorted(SAVED.glob("*.xz"))[::8], ids=lambda path: path.stem)
def test_the_parts_that_are_judged_or_not_never_exceed_the_whole(path):
    trace = attribute(archive.load(path))
    *parts, _, steady_ns = review(trace).coverage

    assert min(parts) >= -1
    assert sum(parts) == pytest.approx(trace.wall_ns, rel=0.001)
    assert steady_ns <= 1.001 * trace.wall_ns


def test_tracing_that_a_loop_repeats_is_part_of_the_steady_time():
    builder, line = TraceBuilder(), (cell(1),)
    builder.track("MainThread")
    builder.site(line, kind=Kind.OP, eager=True, count=900, dispatch_ns=100 * MS, cost_ns=100 * MS)
    builder.site(line, kind=Kind.OTHER, count=300, compile_ns=200 * MS, cost_ns=200 * MS)
    builder.site((cell(2),), kind=Kind.COMPILE, count=1, compile_ns=900 * MS, cost_ns=900 * MS)
    p = nbprof.Profile(builder.build(1200 * MS))

    assert 0.2 < p.findings[0].seconds <= 0.3001
    assert "Without compiling and imports, the run takes about 300 ms." in said(p)
