"""The pandas table."""

import pandas as pd

from nbprof._model import Trace


def table(trace: Trace) -> pd.DataFrame:
    raise NotImplementedError
