"""The pandas table."""

import pandas as pd

from nbprof._model import Trace


def table(trace: Trace, program: str | None) -> pd.DataFrame:
    raise NotImplementedError
