"""Numbers as people read them."""

import math

_PREFIXES = ("E", 1e18), ("P", 1e15), ("T", 1e12), ("G", 1e9), ("M", 1e6), ("k", 1e3)


def duration(ns: float) -> str:
    if math.isnan(ns):
        return "unknown"
    for unit, size in (("s", 1e9), ("ms", 1e6), ("µs", 1e3)):
        if ns >= 0.9995 * size:
            value = ns / size
            return f"{value:,.{0 if value >= 99.95 else 1 if value >= 9.995 else 2}f} {unit}"
    return f"{ns:.0f} ns" if ns >= 0.5 else "0"


def size(count: float) -> str:
    for unit, step in (("TB", 1e12), ("GB", 1e9), ("MB", 1e6), ("kB", 1e3)):
        if count >= 0.9995 * step:
            return f"{count / step:,.{0 if count >= 9.95 * step else 1}f} {unit}"
    return f"{count:.0f} B"


def percent(part: float, whole: float) -> str:
    share = part / whole if whole else 0
    return "<1%" if 0 < share < 0.005 else f"{share:.0%}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def amount(count: float, unit: str) -> str:
    for prefix, step in _PREFIXES:
        if count >= 0.9995 * step:
            return f"{count / step:,.{0 if count >= 9.95 * step else 1}f} {prefix}{unit}"
    return f"{count:.0f} {unit}"


def rate(per_second: float, unit: str) -> str:
    return amount(per_second, f"{unit}/s")
