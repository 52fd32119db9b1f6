"""Results as JSON, for scripts."""

import dataclasses
import json
import math
from typing import TYPE_CHECKING, Any

from nbprof._analysis.findings import Finding

if TYPE_CHECKING:
    import pandas as pd


def records(table: "pd.DataFrame") -> list[dict[Any, Any]]:
    return table.astype(object).where(table.notna(), None).to_dict("records")


def findings(found: list[Finding]) -> list[dict[str, Any]]:
    return list(map(dataclasses.asdict, found))


def dumps(data: dict[str, Any]) -> str:
    return json.dumps(_plain(data), indent=1, allow_nan=False)


def _plain(value: Any) -> Any:
    """JSON has no NaN and no infinity, so they become null."""
    if isinstance(value, dict):
        return {key: _plain(one) for key, one in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    value = value.item() if hasattr(value, "item") else value
    return None if isinstance(value, float) and not math.isfinite(value) else value
