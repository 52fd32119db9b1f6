"""What the report says as text and as static HTML, and how large its output gets."""

import dataclasses
import html.parser

import jax
import jax.numpy as jnp
import pytest

import nbprof
from nbprof import _units
from nbprof._analysis.findings import review
from nbprof._views import interactive, output, summary
from tests.helpers import heavy, matrix, run
from tests.views.traces import NASTY, storm, training

KEPT_BY_THE_SANITISER = {"div", "span", "b", "code", "details", "summary"}
KEPT_BY_THE_SANITISER |= {"table", "thead", "tbody", "tr", "th", "td"}
PLACE = nbprof.Location("In[2]", 4, "<module>", "loss = step(x)")
RECOMPILE = nbprof.Finding(
    kind="recompile",
    location=PLACE,
    related=(nbprof.Location("In[1]", 2, "step", "def step(x):"),),
    seconds=0.25,
    count=10,
    title="`step` compiled 10 times.",
    cause="Its argument `lr` changed.",
    fix="Pass it as an array.",
)
HOT = dataclasses.replace(RECOMPILE, kind="hot-kernel", title="One line is hot.", seconds=0.6)


class Page(html.parser.HTMLParser):
    """What is left of some HTML without its scripts."""

    def __init__(self, markup):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(markup)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)

    def handle_data(self, data):
        self.text += data * (self.tags[-1:] != ["script"])


def texts(profile):
    """Return the words of the plain text and of the static layer."""
    bundle = profile._repr_mimebundle_()
    both = bundle["text/plain"].replace("`", ""), Page(bundle["text/html"]).text
    return [" ".join(text.split()) for text in both]


def saved_bytes(profile):
    return sum(len(text.encode()) for text in profile._repr_mimebundle_().values())


@pytest.fixture
def with_findings(monkeypatch):
    """Give the views findings of the test's choosing, since it is their wording that is tested."""

    def profile(*found):
        monkeypatch.setattr(summary, "review", lambda t: review(t)._replace(findings=list(found)))
        return training()

    return profile


def test_the_report_opens_with_the_findings_in_their_order(with_findings):
    p = with_findings(RECOMPILE, HOT)

    for text in texts(p):
        parts = ["1. step compiled 10 times.", "In[2]:4 loss = step(x)", "Its argument lr changed."]
        parts += ["Fix: Pass it as an array.", "See also In[1]:2", "2. One line is hot.", "python"]
        assert [text.index(part) for part in parts] == sorted(map(text.index, parts))
        assert "A fix saves about 250 ms (25%)" in text
        assert "600 ms (60%) at stake" in text
    assert ">lr</code>" in p._repr_mimebundle_()["text/html"]


def test_a_finding_without_seconds_claims_none(with_findings):
    for text in texts(with_findings(dataclasses.replace(RECOMPILE, seconds=None))):
        assert "compiled 10 times" in text
        assert "saves" not in text


def test_findings_that_do_not_fit_are_counted(with_findings):
    for text in texts(with_findings(*[RECOMPILE] * 13)):
        assert "10. step" in text
        assert "Profile.findings has 3 smaller findings besides these." in text


def test_the_report_says_what_it_checked_and_what_it_could_not_judge():
    for text in texts(training()):
        assert "Checked for recompiles, unrolled loops, missed donations, transfers, eager" in text
        assert "and found none. That covers 200 ms (20%) of the time." in text
        assert (
            "Not judged, of the rest: 700 ms in kernels, which were timed but may not all be"
            in text
        )
        assert "; 100 ms of Python, NumPy and I/O." in text
        assert "✓" not in text


def test_without_kernels_the_report_does_not_vouch_for_copies():
    m = matrix(64)
    with nbprof.profile(kernels="off") as p:
        heavy(m)

    for text in texts(p):
        assert "missed donations" not in text
        assert "Copies cannot be checked" in text


def test_an_empty_profile_says_what_to_try_and_not_that_it_is_healthy(tmp_path):
    with nbprof.profile(save=tmp_path / "empty.nbprof") as defined:
        jax.jit(lambda x: x)
    with nbprof.profile(steps=(5, 6)) as never_begun:
        jnp.ones(3)

    for p in (defined, never_begun, nbprof.load(tmp_path / "empty.nbprof")):
        for text in texts(p):
            assert "No JAX calls were recorded. To profile a function, call it" in text
            assert "Checked" not in text


def test_a_profile_with_gaps_is_not_called_healthy():
    for text in texts(nbprof.Profile(dataclasses.replace(training()._trace, has_gaps=True))):
        assert "there may be waste that is not listed" in text


def test_a_real_finding_is_shown_whole():
    scale, x = jax.jit(lambda x, rate: jnp.tanh(x * rate), static_argnums=1), jnp.ones(3)
    with nbprof.profile() as p:
        for rate in range(8):
            scale(x, rate)
    finding = p.findings[0]

    assert finding.kind == "recompile"
    for text in texts(p):
        for part in (f"1. {finding.title}", finding.cause, finding.fix, str(finding.location)):
            assert part.replace("`", "") in text
        assert "found none" not in text


def test_a_failure_in_the_interactive_layer_leaves_the_static_one(monkeypatch):
    monkeypatch.setattr(output, "inline_payload", lambda *arguments: 1 / 0)
    _, static = texts(training())

    assert "y = jnp.sort(x)" in static
    assert "could not make its interactive report: ZeroDivisionError" in static


def test_names_and_source_stay_text(shell):
    nasty = f"{NASTY}\x1b[31m"
    run(shell, f"def f(x):\n    return x + 1\nf.__name__ = {nasty!r}")
    run(shell, f"%%opprof -q\njax.jit(f)(1), '''{nasty}'''")
    bundle = nbprof.last()._repr_mimebundle_()

    page = Page(bundle["text/html"])
    assert page.text.count(nasty) >= 2
    assert set(page.tags) - {"script"} <= KEPT_BY_THE_SANITISER
    assert page.tags.count("script") == 2  # The data and the code.
    assert "<img src=x" in bundle["text/plain"]
    assert "\x1b" not in bundle["text/plain"]


def test_unknown_is_shown_as_unknown():
    with nbprof.profile(kernels="off") as p:
        jax.block_until_ready(jnp.ones(3))

    for text in texts(p):
        assert "unknown" in text
        assert "nan" not in text


def test_a_usual_output_is_small():
    assert saved_bytes(storm(20_000)) < 300_000


def test_the_script_is_packed():
    assert saved_bytes(training()) < len(interactive.script())


@pytest.mark.parametrize(
    "shape",
    [
        {"count": 300_000},
        {"count": 30_000, "names": 8_000, "name_length": 600},
        {"count": 50_000, "names": 50, "tracks": 1_000},
        {"count": 100, "names": 20, "name_length": 400_000},
    ],
    ids=["events", "lines", "threads", "long names"],
)
def test_no_output_is_larger_than_the_limit(shape):
    assert saved_bytes(storm(**shape)) < 1_500_000


@pytest.mark.parametrize(
    ("ns", "text"),
    [(0, "0"), (12, "12 ns"), (1234, "1.23 µs"), (999_999, "1.00 ms"), (99.97e9, "100 s")],
)
def test_durations_have_three_digits(ns, text):
    assert _units.duration(ns) == text
