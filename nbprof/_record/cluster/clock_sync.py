"""Compares this process's clock with those of the others, from a thread of its own.

JAX's coordinator keeps a counter for us. In a round, all that are being profiled draw tickets
from it in quick turns. Ticket 7 was drawn before ticket 8, which bounds the difference between the
clocks of their holders. No device takes part, and no process depends on another one's answer.
"""

import contextlib
import random
import secrets
import threading
import time
from time import perf_counter_ns
from typing import Any

PATIENCE_S = 1.0  # How long the end of a capture waits for that of the others.
PERIOD_S = 30.0  # Between rounds, at first.
TURNS = 40  # Of one process in one round.

_JOB, _TICKETS, _BELL, _PRESENT = (f"nbprof/{key}" for key in ("job", "tickets", "bell", "present"))
_LONGEST_ROUND_S = 0.25
_ALONE_PAUSE_S = 0.004
_SILENT_DRAWS = 8  # After this many tickets in a row, the others have left.
_PAUSE_PER_PROCESS_S = 0.0002  # So that requests do not queue up at the coordinator.


class ClockSync:
    def __init__(self, client: Any, size: int) -> None:
        self.job = ""
        self.tickets: list[tuple[int, int, int]] = []  # Number, and the time before and after.
        self._client, self._size = client, size
        self._random = random.Random()  # The shared one's sequence is the user's.
        self._had_company = False
        self._leave_by_s: float | None = None
        self._listener = threading.Thread(target=self._take_part, name="nbprof-clock", daemon=True)

    def start(self) -> None:
        self._listener.start()

    def leave(self) -> None:
        """Take part in a last round.

        A request to a dead coordinator never returns, so only background threads make them.
        """
        if self._leave_by_s is not None:
            return
        self._leave_by_s = time.monotonic() + PATIENCE_S
        announcer = threading.Thread(target=self._announce_leaving, name="nbprof-bell", daemon=True)
        announcer.start()
        for thread in (announcer, self._listener):
            thread.join(max(self._leave_by_s + 3 * _LONGEST_ROUND_S - time.monotonic(), 0))

    def _announce_leaving(self) -> None:
        with contextlib.suppress(Exception):
            self._client.key_value_increment(_PRESENT, -1)
            self._ring()

    def _take_part(self) -> None:
        client, began_s = self._client, time.monotonic()
        # If the coordinator fails, the merge says that the clocks could not be compared.
        with contextlib.suppress(Exception):
            with contextlib.suppress(RuntimeError):  # Another process was first.
                client.key_value_set(_JOB, secrets.token_hex(8))
            self.job = client.key_value_try_get(_JOB)
            client.key_value_increment(_PRESENT, 1)
            self._ring()
            while True:
                rings = client.key_value_increment(_BELL, 0)
                is_last = bool(self._leave_by_s) and client.key_value_increment(_PRESENT, 0) <= 0
                self._take_turns()
                if is_last and self._had_company:
                    return
                if self._leave_by_s is None:
                    if not self._hear(rings + 1, max(PERIOD_S, (time.monotonic() - began_s) / 20)):
                        self._ring()
                elif not self._hear(rings + 1, self._leave_by_s - time.monotonic()):
                    return

    def _ring(self) -> None:
        self._client.key_value_set(f"{_BELL}-{self._client.key_value_increment(_BELL, 1)}", "rung")

    def _hear(self, ring: int, timeout_s: float) -> bool:
        if timeout_s <= 0:
            return False
        try:
            self._client.blocking_key_value_get(f"{_BELL}-{ring}", int(timeout_s * 1000) + 1)
        except RuntimeError as error:
            if "DEADLINE_EXCEEDED" not in str(error):
                raise
            return False
        return True

    def _take_turns(self) -> None:
        until_s = time.monotonic() + _LONGEST_ROUND_S
        last, turns, silent = self._draw(), 0, 0
        while turns < TURNS and time.monotonic() < until_s:
            ticket = self._draw()
            if ticket[0] > last[0] + 1:
                self.tickets += [last, ticket] if silent or not turns else [ticket]
                turns, silent, self._had_company = turns + 1, 0, True
            elif (silent := silent + 1) > _SILENT_DRAWS and turns >= TURNS // 2:
                return
            last = ticket
            pause_s = _PAUSE_PER_PROCESS_S * (self._size - 2) * self._random.random()
            time.sleep(max(pause_s, _ALONE_PAUSE_S * (silent > 2)))

    def _draw(self) -> tuple[int, int, int]:
        before_ns = perf_counter_ns()
        number = self._client.key_value_increment(_TICKETS, 1)
        return number, before_ns, perf_counter_ns()
