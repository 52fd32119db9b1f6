"""The figures of any profile agree with each other: in its tables, its text and its page."""

import os
import random
from functools import cache
from pathlib import Path

import pytest

import nbprof
from nbprof._attribute.attribute import attribute
from tests.cluster.traces import process
from tests.figures.page import check_page
from tests.figures.programs import random_profile
from tests.figures.tables_and_text import check_tables, check_text
from tests.formats import samples, xspaces
from tests.helpers import ROOT
from tests.lab import chromium, new_page
from tests.recordings import archive, plugin
from tests.views.reader import Reader

# NBPROF_FIGURES=all checks the page of every profile, and more programs. A folder adds its files.
WIDER = os.environ.get("NBPROF_FIGURES", "")
FOREIGN = {name: getattr(samples, name) for name in ("PLAIN", "TORCH", "JAX", "MXNET", "FTRACE")}
FOREIGN |= {"GPU": xspaces.gpu().SerializeToString(), "TPU": xspaces.tpu().SerializeToString()}
FILES = sorted((ROOT / "tests/formats").glob("*.nbprof"))
FILES += sorted(Path(WIDER).glob("*.*") if WIDER else ())
RECORDINGS = sorted(plugin.SAVED.glob("*.xz"))
SEEDS = range(60 if WIDER else 6)

EVERY = [*FILES, *FOREIGN, *SEEDS, "merged", *RECORDINGS]
ON_THE_PAGE = [*FILES, "TORCH", "GPU", *SEEDS[:2], "merged", plugin.path_of("uneven-devices")]
ON_THE_PAGE.append(plugin.path_of("callback_in_each_pass_of_a_scan"))


def name_of(source):
    return source.name if isinstance(source, Path) else str(source)


@cache
def profile_of_seed(seed):
    return random_profile(seed)


def profile_of(source, folder):
    if isinstance(source, int):
        return profile_of_seed(source)
    if source == "merged":
        return nbprof.merge([*map(profile_of_seed, (0, 1)), process(0, size=1)])
    if source in FOREIGN:
        return samples.loaded(folder, FOREIGN[source])
    if source in RECORDINGS:
        return nbprof.Profile(attribute(archive.load(source)))
    return nbprof.load(source)


@pytest.fixture(scope="module")
def page():
    problems = []
    with chromium() as browser:
        yield new_page(browser, problems, offline=True)
    assert not problems


@pytest.mark.parametrize("source", EVERY, ids=name_of)
def test_the_tables_and_the_text_agree(source, tmp_path):
    p = profile_of(source, tmp_path)
    check_tables(p)
    check_text(p)


@pytest.mark.parametrize("source", EVERY if WIDER else ON_THE_PAGE, ids=name_of)
def test_the_page_agrees_with_itself_and_with_the_tables(source, page, tmp_path):
    p = profile_of(source, tmp_path)
    p.save(path := tmp_path / "report.html")
    page.goto(path.as_uri())
    check_page(Reader(page), p, random.Random(name_of(source)))
