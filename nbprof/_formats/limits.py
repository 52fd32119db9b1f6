"""How much a trace file may hold."""

from nbprof._errors import TraceFormatError

MAX_UNPACKED_BYTES = 8 << 30
MAX_PACKING_RATIO = 500  # Real traces pack 10 to 50 times.
MAX_EVENTS = 50_000_000
MAX_VALUE_CHARACTERS = 256 << 20  # Of one JSON value, or one line.
MAX_NESTED_EVENTS = 100_000
MAX_DAMAGED_PLACES = 10_000
LONGEST_NS = 1 << 60  # 36 years.
LATEST_NS = 1 << 62  # On the clock of a file, which may count from 1970.


class Refusal(TraceFormatError):
    """Why a file cannot be loaded, in words that follow its name."""


class PastLimit(Refusal):
    pass


def too_much(what: str, limit: str) -> PastLimit:
    return PastLimit(f"{what}, past the limit of {limit}. Record a shorter stretch of the run.")


def check_events(count: int) -> None:
    if count > MAX_EVENTS:
        raise too_much("holds too many events", f"{MAX_EVENTS:,}")


def check_value(characters: int) -> None:
    if characters > MAX_VALUE_CHARACTERS:
        raise too_much("holds a very long line or value", f"{MAX_VALUE_CHARACTERS >> 20} MiB")


def check_nesting(depth: int) -> None:
    if depth > MAX_NESTED_EVENTS:
        raise PastLimit(
            f"nests events past the limit of {MAX_NESTED_EVENTS:,} levels. "
            "Check that its writer ends what it begins."
        )
