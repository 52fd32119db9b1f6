"""The manual's entry for each kind of finding. A report carries it, so that it needs no network."""

import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

from nbprof._analysis.findings import Finding

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel has the page inside the package, and a checkout beside it.
_PAGES = (_PACKAGE / "_manual" / "findings.md", _PACKAGE.parent / "docs" / "findings.md")
_EXAMPLE = re.compile(r"^```python\n(.*?)\n```", re.MULTILINE | re.DOTALL)
_MARKUP = re.compile(r"\*\*|\[([^\]]*)\]\([^)]*\)")


class Entry(NamedTuple):
    address: str  # Such as docs/findings.md#copy.
    text: str  # Its first paragraph. Backticks mark code.
    example: str


def entry_for(finding: Finding) -> Entry | None:
    return _entries().get(finding.topic or finding.kind)


@cache
def _entries() -> dict[str, Entry]:
    page = next((one.read_text(encoding="utf-8") for one in _PAGES if one.is_file()), "")
    entries: dict[str, Entry] = {}
    for section in page.split("\n## ")[1:]:
        heading, paragraph, *_ = section.split("\n\n")
        example = _EXAMPLE.search(section)
        entry = Entry(
            f"docs/findings.md#{heading.replace(' ', '-')}",
            _MARKUP.sub(r"\1", " ".join(paragraph.split())),
            example[1] if example else "",
        )
        entries |= dict.fromkeys(heading.split(" and "), entry)
    return entries
