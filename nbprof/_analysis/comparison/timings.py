"""What was measured of each variant."""

import math
import statistics
from dataclasses import dataclass, field

from nbprof._analysis.comparison.agreement import Agreement
from nbprof._analysis.comparison.ratios import Ratio
from nbprof._model import Trace


@dataclass
class Timing:
    """Times are those of one call. What is unknown is NaN."""

    name: str
    first_call_ns: float = math.nan
    warm_ns: float = math.nan  # The last call of the warm-up.
    rounds_ns: list[float] = field(default_factory=list)
    compiling_rounds: int = 0
    compiled: str = ""  # A function that was compiled in a round.
    donated_bytes: int = 0  # Of arrays that it does not make itself.
    ratio: Ratio = field(default_factory=Ratio)
    verdict: str = "undecided"
    agreement: Agreement = field(default_factory=Agreement)
    is_repeatable: bool = True  # False once two of its calls are seen to give different results.
    failure: str = ""  # A sentence that begins with its name.
    trace: Trace | None = None
    profile_failure: str = ""

    @property
    def median_ns(self) -> float:
        return statistics.median(self.rounds_ns) if self.rounds_ns else self.warm_ns


@dataclass
class Timings:
    variants: list[Timing]  # The baseline first.
    seconds: float  # The time that the rounds were allowed.
    margin: float
    rounds_s: float = 0  # The time that they took.
    interruption: str = ""  # A sentence that says where Ctrl-C ended it.
