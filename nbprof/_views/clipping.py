"""Keeps the texts of a report short, whatever a profile holds."""

MAX_TEXT_CHARACTERS = 2000
MAX_NAME_CHARACTERS = 240


def clip(text: str, limit: int = MAX_NAME_CHARACTERS) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"
