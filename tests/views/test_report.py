import html.parser

import jax
import jax.numpy as jnp
import pytest

import nbprof
from nbprof import _units
from tests.helpers import run

KEPT_BY_THE_SANITISER = {"div", "span", "b", "code", "details", "summary"}
KEPT_BY_THE_SANITISER |= {"table", "thead", "tbody", "tr", "th", "td"}
NASTY = "</script><img src=x onerror=alert(1)>\x1b[31m"


class Page(html.parser.HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(markup)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


def test_names_and_source_stay_text(shell):
    run(shell, f"def f(x):\n    return x + 1\nf.__name__ = {NASTY!r}")
    run(shell, f"%%opprof -q\njax.jit(f)(1), '''{NASTY}'''")
    bundle = nbprof.last()._repr_mimebundle_()

    page = Page(bundle["text/html"])
    assert page.text.count(NASTY) >= 2
    assert page.tags <= KEPT_BY_THE_SANITISER
    assert "<img src=x" in bundle["text/plain"]
    assert "\x1b" not in bundle["text/plain"]


def test_unknown_is_shown_as_unknown():
    with nbprof.profile(kernels="off") as p:
        jax.block_until_ready(jnp.ones(3))

    for text in p._repr_mimebundle_().values():
        assert "unknown" in text
        assert "nan" not in text


@pytest.mark.parametrize(
    ("ns", "text"),
    [(0, "0"), (12, "12 ns"), (1234, "1.23 µs"), (999_999, "1.00 ms"), (99.97e9, "100 s")],
)
def test_durations_have_three_digits(ns, text):
    assert _units.duration(ns) == text
