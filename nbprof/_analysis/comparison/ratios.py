"""The ratio of two variants' times, with an interval, from rounds in which both ran.

The order in a round is random. So for equal code each is as likely to win a round as the other,
however the machine drifts, and the intervals for the median ratio need no further assumption.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import stats

CONFIDENCE = 0.99
ENOUGH_ROUNDS = 9  # With fewer, even winning them all could be luck.
FEWEST_ROUNDS = 3
# Equal code can differ by a per cent or two for good, through where its data lie in memory.
MARGIN = 0.02

_RISK = (1 - CONFIDENCE) / 2  # Once for all the early looks, and once for the last.
_LEAST_SPREAD = 0.15  # Of the log ratio. A few rounds can agree well by chance.
_SAME_MARGINS = 1.5  # The verdicts overlap, so that every ratio gets one in the end.


class Ratio(NamedTuple):
    """A variant's time over the baseline's. What is unknown is NaN."""

    median: float = math.nan
    low: float = math.nan
    high: float = math.nan
    estimated: bool = False  # The interval assumes that the noise is normal.

    def verdict(self, margin: float) -> str:
        if self.low > 1 + margin:
            return "slower"
        if self.high < 1 / (1 + margin):
            return "faster"
        limit = 1 + _SAME_MARGINS * margin
        return "same" if 1 / limit <= self.low and self.high <= limit else "undecided"

    def is_clear(self, margin: float) -> bool:
        """Tell whether it has a verdict, and any change is known to within a third of itself."""
        if (verdict := self.verdict(margin)) in ("same", "undecided"):
            return verdict == "same"
        return math.log(self.high / self.low) / 2 <= max(margin, abs(math.log(self.median)) / 3)


def at_any_time(times: Sequence[float], baseline: Sequence[float]) -> Ratio:
    """Return an interval that holds however often it is looked at.

    It is Robbins's confidence sequence for the chance that a round's ratio is below a given one
    (Annals of Mathematical Statistics 41, 1970), as an interval for the median.
    """
    logs = np.sort(_log_ratios(times, baseline))
    count = len(logs)
    chances = stats.binom.pmf(np.arange(count // 2), count, 0.5)
    if not (outside := int(np.sum((count + 1) * chances <= _RISK))):
        return _ratio(logs)
    return _ratio(logs, logs[outside - 1], logs[-outside])


def at_the_end(times: Sequence[float], baseline: Sequence[float]) -> Ratio:
    """Return the narrower interval that holds for one look, when the time is up."""
    logs = _log_ratios(times, baseline)
    if len(logs) >= ENOUGH_ROUNDS:
        return _ratio(logs, *stats.quantile_test(logs).confidence_interval(1 - _RISK))
    if len(logs) < FEWEST_ROUNDS:
        return _ratio(logs)
    error = max(float(logs.std(ddof=1)), _LEAST_SPREAD) / math.sqrt(len(logs))
    low, high = stats.t.interval(1 - _RISK, len(logs) - 1, logs.mean(), error)
    return _ratio(logs, low, high)._replace(estimated=True)


def _log_ratios(times: Sequence[float], baseline: Sequence[float]) -> NDArray[np.float64]:
    count = min(len(times), len(baseline))
    return np.log(np.array(times[:count], np.float64) / np.array(baseline[:count], np.float64))


def _ratio(logs: NDArray[np.float64], low: float = math.nan, high: float = math.nan) -> Ratio:
    median = float(np.median(logs)) if len(logs) else math.nan
    return Ratio(math.exp(median), math.exp(low), math.exp(high))
