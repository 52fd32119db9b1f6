"""Finds the source files that a recording refers to, so that it can carry their text."""

import dataclasses
from collections.abc import Iterator

from nbprof._attribute.recording import Recording
from nbprof._frames import Classifier
from nbprof._model import Path
from nbprof._model.trace import TABLES
from nbprof._program import proto


def filenames(recording: Recording) -> set[str]:
    classifier = Classifier(recording.roots)
    in_programs = {name for p in recording.programs for name in proto.source_files(p.module)}
    shown = {name for name in in_programs if classifier.library(name, "") is not None}
    return shown | {frame.filename for path in _paths(recording) for frame in path}


def _paths(recording: Recording) -> Iterator[Path]:
    yield from (site.path for site in recording.sites)
    yield from (line.path for line in recording.python)
    for name, columns in recording.tables.items():
        for field in dataclasses.fields(TABLES[name]):
            if field.metadata["refers"] == "stacks":
                yield from {id(path): path for path in columns.get(field.name, ())}.values()
