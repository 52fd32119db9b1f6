"""What a finding is."""

from dataclasses import dataclass

from nbprof._model import Location


@dataclass(frozen=True)
class Finding:
    """One thing that is worth fixing. Its texts mark code with `backticks`.

    Attributes:
        kind: The kind of problem, such as "recompile". Later releases may add kinds.
        location: The line to look at first.
        related: Up to three other lines that explain it.
        seconds: The wall time that the fix would recover. For "hot-kernel", "python" and
            "compile-cache" it is the time at stake. Where time is not the point it is None.
        count: How often it happened: compiles, calls, reads or transfers.
        title: What happened.
        cause: Why.
        fix: What to do.
        topic: For a "hot-kernel" whose cause is known, the kind that the manual explains it under.
    """

    kind: str
    location: Location
    related: tuple[Location, ...]
    seconds: float | None
    count: int
    title: str
    cause: str
    fix: str
    topic: str = ""

    def __str__(self) -> str:
        return f"{self.location}: {self.title} {self.cause} {self.fix}"
