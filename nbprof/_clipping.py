"""Keeps the texts of a report short, whatever a profile holds."""

import os
from collections import defaultdict
from collections.abc import Iterable

MAX_TEXT_CHARACTERS = 2000
MAX_NAME_CHARACTERS = 240
_CONTEXT_CHARACTERS = 10


def clip(text: str, limit: int = MAX_NAME_CHARACTERS) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def clip_apart(texts: Iterable[str]) -> list[str]:
    """Clip texts so that no two look alike. Those that would show where they first differ."""
    groups = defaultdict[str, list[str]](list)
    for text in (texts := list(texts)):
        groups[clip(text)].append(text)
    shown = {}
    for group in (group for group in groups.values() if len(group) > 1):
        at = len(os.path.commonprefix(group)) - _CONTEXT_CHARACTERS  # noqa: RUF071
        for number, text in enumerate(group, 1):
            head, rest = (
                clip(text, MAX_NAME_CHARACTERS // 2),
                clip(text[at:], MAX_NAME_CHARACTERS // 3),
            )
            shown[text] = f"{head}{rest} ({number})"
    return [shown.get(text) or clip(text) for text in texts]
