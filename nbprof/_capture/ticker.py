"""A background thread that works, sleeps and can be woken."""

import threading
from collections.abc import Callable


class Ticker:
    """Calls `tick` again and again. Each call returns the seconds to sleep before the next."""

    def __init__(
        self, name: str, tick: Callable[[], float], on_error: Callable[[Exception], None]
    ) -> None:
        self._tick, self._on_error = tick, on_error
        # A bare lock, since an Event runs ten times as much Python under the user's GIL.
        self._alarm = threading.Lock()
        self._alarm.acquire()
        self._stopped = False
        self._thread = threading.Thread(target=self._run, name=name, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def wake(self) -> None:
        try:  # noqa: SIM105
            self._alarm.release()
        except RuntimeError:
            pass  # Already woken.

    def stop(self) -> None:
        self._stopped = True
        self.wake()
        if self._thread.is_alive():
            self._thread.join()

    def _run(self) -> None:
        try:
            while not self._stopped:
                self._alarm.acquire(timeout=max(self._tick(), 0))
        except Exception as error:
            self._on_error(error)
