"""Streams the content of a file, whether or not it is compressed."""

import codecs
import io
import itertools
import json
import os
import re
import zlib
from collections.abc import Callable, Iterator
from typing import AnyStr, BinaryIO

from nbprof._formats import limits
from nbprof._formats.limits import Refusal

PIECE_BYTES = 1 << 18
HEAD_BYTES = 1 << 16

_FAIR_SAMPLE_BYTES = 32 << 20
# `atrace -z` prints a few words, and adb may have turned each LF into CR LF or CR CR LF.
_ZLIB = re.compile(rb"(?:[\t\n\r -~]{0,1000}?TRACE:(\r*\n))?\s{0,4}(?=\x78[\x01\x5e\x9c\xda])")


class Content:
    """Iterates once over the unpacked bytes. `head` is their beginning."""

    def __init__(
        self, file: BinaryIO, on_share: Callable[[float], None] = lambda share: None
    ) -> None:
        self._file, self._on_share = file, on_share
        self.size = file.seek(0, os.SEEK_END)
        file.seek(0)
        if self.size > limits.MAX_UNPACKED_BYTES:
            raise _too_large(f"is {self.size / 2**30:,.1f} GiB")
        self.notes: list[str] = []
        self.is_packed = False
        self.head, self._pieces = peek(self._read(), b"")
        for _ in range(2):  # A download may have packed it a second time.
            if self.head.startswith(b"\x1f\x8b"):
                self._unpack(self._pieces, is_gzip=True)
        if (found := _ZLIB.match(self.head)) and (found[1] or self.head[1:2] != b"^"):
            pieces = itertools.chain([next(self._pieces)[found.end() :]], self._pieces)
            self._unpack(_with_plain_newlines(pieces, found[1] or b"\n"), is_gzip=False)

    def __iter__(self) -> Iterator[bytes]:
        return self._pieces

    def text(self) -> Iterator[str]:
        """Bytes that are not UTF-8 stay apart, as they do in the names of files."""
        decoder = codecs.getincrementaldecoder(json.detect_encoding(self.head))("surrogateescape")
        newlines = io.IncrementalNewlineDecoder(None, translate=True)
        yield from map(newlines.decode, map(decoder.decode, self))
        yield newlines.decode("", final=True)

    def _read(self) -> Iterator[bytes]:
        while piece := self._file.read(PIECE_BYTES):
            self._on_share(self._file.tell() / max(self.size, 1))
            yield piece

    def _unpack(self, pieces: Iterator[bytes], *, is_gzip: bool) -> None:
        self.is_packed = True
        self.head, self._pieces = peek(self._inflated(pieces, is_gzip), b"")

    def _inflated(self, pieces: Iterator[bytes], is_gzip: bool) -> Iterator[bytes]:
        bits = zlib.MAX_WBITS + 16 * is_gzip
        inflater, total, fault = zlib.decompressobj(bits), 0, "is cut short"
        try:
            for packed in pieces:
                while packed:
                    if inflater.eof:
                        if not is_gzip or not packed.startswith(b"\x1f"):
                            return  # Padding, or what a shell printed afterwards.
                        inflater = zlib.decompressobj(bits)
                    piece = inflater.decompress(packed, PIECE_BYTES)
                    packed = inflater.unused_data or inflater.unconsumed_tail
                    total += len(piece)
                    self._check_size(total, self._file.tell() - len(packed))
                    yield piece
            yield inflater.flush()
        except zlib.error as error:
            fault = f"is damaged ({str(error).rpartition(': ')[2]})"
        if not inflater.eof:
            if not total:
                raise Refusal(f"is compressed, and {fault}. Copy it again.")
            self.notes.append(f"The compressed file {fault}. This is what could be unpacked.")

    def _check_size(self, unpacked: int, packed: int) -> None:
        """Judge the whole by the part so far, so that a refusal need not wait for all of it."""
        ratio, is_fair = unpacked / max(packed, 1), unpacked > _FAIR_SAMPLE_BYTES
        limit = limits.MAX_UNPACKED_BYTES
        if unpacked > limit or (is_fair and ratio * self.size > 2 * limit):
            raise _too_large(f"unpacks to about {ratio * self.size / 2**30:,.1f} GiB")
        if is_fair and ratio > limits.MAX_PACKING_RATIO:
            raise limits.PastLimit(
                f"unpacks to {ratio:,.0f} times its size, past the limit of "
                f"{limits.MAX_PACKING_RATIO}. If it really is a trace, unpack it first."
            )


def peek(pieces: Iterator[AnyStr], empty: AnyStr) -> tuple[AnyStr, Iterator[AnyStr]]:
    """Return the beginning of `pieces`, and all of them, of which that is the first."""
    head = empty
    for piece in pieces:
        head += piece
        if len(head) >= HEAD_BYTES:
            break
    return head, itertools.chain([head], pieces)


def whole_lines(pieces: Iterator[str]) -> Iterator[str]:
    """Cut the text anew, so that each piece but the last ends with a newline."""
    held: list[str] = []
    size = 0
    for piece in pieces:
        lines, newline, rest = piece.rpartition("\n")
        if newline:
            limits.check_value(size + piece.index("\n"))
            yield "".join([*held, lines, newline])
            held, size = [], 0
        held.append(rest)
        limits.check_value(size := size + len(rest))
    yield "".join(held)


def _with_plain_newlines(pieces: Iterator[bytes], newline: bytes) -> Iterator[bytes]:
    held = b""
    for piece in pieces:
        piece = (held + piece).replace(newline, b"\n")
        cut = max(len(piece.rstrip(b"\r")), len(piece) - len(newline))
        held = piece[cut:]
        yield piece[:cut]
    yield held


def _too_large(what: str) -> Refusal:
    return limits.too_much(what, f"{limits.MAX_UNPACKED_BYTES >> 30} GiB")
