"""Tidying up before a signal stops the process."""

import signal
import threading
from collections.abc import Callable
from typing import Any

_STOPPING = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


class Interrupts:
    """Until `release`, a signal that would stop the process calls `tidy` first, or after `hold` waits its turn."""

    def __init__(self, tidy: Callable[[], None]) -> None:
        self._tidy = tidy
        self._is_held = False
        self._pending: int | None = None
        self._handlers: dict[int, Any] = {}

    def catch(self) -> None:
        # Only the main thread may set handlers, and a program that has set its own has its own plans.
        if threading.current_thread() is threading.main_thread():
            for number in _STOPPING:
                if (handler := signal.getsignal(number)) in (signal.SIG_DFL, signal.default_int_handler):
                    self._handlers[number] = handler
                    signal.signal(number, self._on_signal)

    def hold(self) -> None:
        self._is_held = True

    def release(self) -> None:
        """Tidy up, and then let a signal that came meanwhile take its course."""
        self.hold()
        try:
            self._tidy()
        finally:
            while self._handlers:
                signal.signal(*self._handlers.popitem())
            pending, self._pending = self._pending, None
            if pending is not None:
                signal.raise_signal(pending)

    def _on_signal(self, number: int, _frame: object) -> None:
        self._pending = number
        if not self._is_held:
            self.release()
