"""Let an interrupt wait for a moment at which the work can be taken up again."""

import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

LONGEST_WAIT = 0.5  # seconds; code that has run for longer may never end


@contextmanager
def interrupts_deferred() -> Iterator[None]:
    """Hold Ctrl-C back until the block ends, unless the block has already run for long."""
    previous = signal.getsignal(signal.SIGINT)
    if threading.current_thread() is not threading.main_thread() or previous is None:
        yield  # only the main thread is ever interrupted
        return
    started, pending = time.monotonic(), False

    def on_interrupt(*_: Any) -> None:
        nonlocal pending
        if time.monotonic() - started > LONGEST_WAIT:
            raise KeyboardInterrupt
        pending = True

    signal.signal(signal.SIGINT, on_interrupt)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)
    if pending:
        signal.raise_signal(signal.SIGINT)  # an idle kernel ignores it, as it would have before
