"""A device's peaks as its maker publishes them, in the form of a calibration."""

from nbprof._model.datasheets import datasheet
from nbprof._record.peaks import Calibration


def published_peaks(device_kind: str) -> Calibration | None:
    """`rows_of` in `peaks.py` gives them as a table, and `roofline.roof_for` picks a type's."""
    return Calibration(device_kind, *sheet) if (sheet := datasheet(device_kind)) else None
