"""Parses a trace's JSON a batch of events at a time, and saves what it can of a broken one."""

import json
import re
from collections.abc import Iterator
from typing import Any

from nbprof._formats import limits
from nbprof._formats.limits import Refusal
from nbprof._formats.unpacking import PIECE_BYTES
from nbprof._units import counted

# Real writers leave tabs and newlines in names unescaped.
_decode = json.JSONDecoder(strict=False).raw_decode
_GAP = re.compile(r"[\s,\0]*")
_KEY = re.compile(r'"((?:[^"\\]|\\.){0,1000})"\s*:\s*')
_OPENING = re.compile(r'\{\s{0,100}"\w{1,20}"')
_NEXT_EVENT = re.compile(r'\}[\s,]{1,100}(?=\{\s*"(?:ph|name|cat|pid|tid|ts|dur|args)")|\n(?=\{)')
_LONGEST_TOKEN = 32  # A fault this near the end of the text may just be where it was cut.


class _Damaged(Exception):
    pass


class _CutShort(Exception):
    pass


class Scanner:
    def __init__(self, pieces: Iterator[str]) -> None:
        self._pieces = pieces
        self._text, self._at, self._lines = "", 0, 1
        self._damaged: list[int] = []  # Line numbers.
        self._is_cut = False
        self.fields: dict[str, Any] = {}  # What the outer object holds besides the events.
        self.has_event_list = False

    def batches(self) -> Iterator[list[Any]]:
        try:
            if self._next() == "[":
                yield from self._array()
            else:
                yield from self._object()
            # Lists that were appended to one file, or events on lines of their own.
            while self._next() in ("[", "{"):
                yield from self._array() if self._next() == "[" else self._object()
            if self._next():
                raise _Damaged
        except _Damaged:
            self._damaged.append(self._line())
            if self.has_event_list and self._skip_to_next_event():
                yield from self._events()
        except _CutShort:
            self._is_cut = True
        for _ in self._pieces:  # A fault in its compression shows only at the end.
            pass

    def faults(self) -> list[str]:
        """Return what was wrong, in words that follow "the file"."""
        faults = ["is cut short"] * self._is_cut
        if self._damaged:
            places = counted(len(self._damaged), "place")
            faults.append(f"is not valid JSON in {places}, from line {self._damaged[0]:,}")
        return faults

    def _object(self) -> Iterator[list[Any]]:
        self._at += 1
        fields: dict[str, Any] = {}
        try:
            while self._next() != "}":
                while len(self._text) - self._at < PIECE_BYTES // 8 and self._more():
                    pass
                if not (key := _KEY.match(self._text, self._at)):
                    is_at_end = not re.search(r"[:}]", self._text[self._at :])
                    raise _CutShort if is_at_end else _Damaged
                self._at = key.end()
                if key[1] == "traceEvents" and self._next() == "[":
                    yield from self._array()
                    if not self._next():
                        raise _CutShort
                else:
                    self._next()
                    fields[key[1]] = self._value()
        finally:
            self.fields |= fields
        self._at += 1
        if "ph" in fields:
            self.has_event_list = True
            yield [fields]
            yield from self._events()

    def _array(self) -> Iterator[list[Any]]:
        self._at += 1
        self.has_event_list = True
        yield from self._events()

    def _events(self) -> Iterator[list[Any]]:
        """Go on to the end of the list. The format lets a writer leave that out."""
        while True:
            while len(self._text) - self._at < PIECE_BYTES // 2 and self._more():
                pass
            if self._next() in ("]", ""):
                self._at += len(self._next())
                return
            yield self._many() or self._one_by_one()

    def _many(self) -> list[Any]:
        """Parse up to the last event in hand, which most likely opens as the first one does."""
        text, at = self._text, self._at
        if not (opening := _OPENING.match(text, at)):
            return []
        cut = len(text)
        for _ in range(8):
            if (cut := text.rfind(opening[0], at + 1, cut)) < 0:
                break
            if text[max(cut - 200, at) : cut].rstrip().endswith(","):
                joined = f"[{text[at : text.rindex(',', at, cut)]}]"
                try:
                    events, end = _decode(joined)
                except (ValueError, RecursionError):
                    break
                self._at = cut if end == len(joined) else at + end - 2
                return list(events)
        return []

    def _one_by_one(self) -> list[Any]:
        events, text = list[Any](), self._text
        while self._text is text and self._next() not in ("]", ""):
            if events and len(text) - self._at < PIECE_BYTES // 64:
                break
            try:
                events.append(self._value())
            except _Damaged:
                self._damaged.append(self._line())
                if len(self._damaged) > limits.MAX_DAMAGED_PLACES:
                    raise Refusal(f"{self.faults()[-1]}. Record it again.") from None
                self._skip_to_next_event()
            except _CutShort:
                self._is_cut, self._at = True, len(self._text)
        return events

    def _value(self) -> Any:
        while True:
            try:
                value, end = _decode(self._text, self._at)
            except json.JSONDecodeError as error:
                is_open = error.msg.startswith("Unterminated")
                if not is_open and error.pos < len(self._text) - _LONGEST_TOKEN:
                    raise _Damaged from None
                if not self._more():
                    rest = self._text[error.pos :]
                    raise _CutShort if is_open or "}" not in rest else _Damaged from None
            except ValueError:  # A number of thousands of digits.
                raise _Damaged from None
            except RecursionError:
                raise Refusal(
                    "nests its JSON too deeply: the limit is Python's, about 1,000 levels or more. "
                    "Check that it is a trace."
                ) from None
            else:
                limits.check_value(end - self._at)
                self._at = end
                return value

    def _skip_to_next_event(self) -> bool:
        while not (found := _NEXT_EVENT.search(self._text, self._at + 1)):
            self._at = max(self._at, len(self._text) - PIECE_BYTES // 64)
            if not self._more():
                self._at = len(self._text)
                return False
        self._at = found.end()
        return True

    def _next(self) -> str:
        """Pass over spaces and commas, and return the next character, or "" at the end."""
        while True:
            gap = _GAP.match(self._text, self._at)
            assert gap
            self._at = gap.end()
            if self._at < len(self._text) or not self._more():
                return self._text[self._at : self._at + 1]

    def _more(self) -> bool:
        """At least double the text in hand, so that a long value is parsed only a few times."""
        held = len(self._text) - self._at
        limits.check_value(held)
        pieces, size = [], 0
        for piece in self._pieces:
            pieces.append(piece)
            if (size := size + len(piece)) > min(held, limits.MAX_VALUE_CHARACTERS - held):
                break
        if size:
            self._lines = self._line()
            self._text, self._at = "".join([self._text[self._at :], *pieces]), 0
        return size > 0

    def _line(self) -> int:
        return self._lines + self._text.count("\n", 0, self._at)
