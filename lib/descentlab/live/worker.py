"""Long work in short slices, so that the kernel can answer a slider in between."""

import asyncio
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, suppress
from functools import cache
from typing import Any

from threadpoolctl import ThreadpoolController

Job = Iterator[float | None]  # yields often: None to go straight on, or seconds to wait

SLICE = 0.015
FRAME = 1 / 10  # in processor time: on a crowded hub, drawing must not crowd out the work
BREATH = 0.0005  # the kernel takes several turns of its loop to receive one message


@cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController()


def one_thread() -> Any:
    """BLAS threads spin while they wait. They would starve the browser, and a hub's other users."""
    return _libraries().limit(limits=1, user_api="blas")


class Worker:
    """Runs one job at a time on the kernel's event loop, for as long as `wanted()` is true."""

    def __init__(
        self,
        guard: Callable[[], AbstractContextManager[None]],
        wanted: Callable[[], bool],
        show: Callable[[], None],
    ) -> None:
        self.job: Job | None = None
        self._guard, self._wanted, self._show = guard, wanted, show
        self._timer: asyncio.TimerHandle | None = None
        self._shown_at = 0.0

    def start(self, job: Job | None) -> None:
        """Drop the present job for a new one, and do its first piece at once."""
        if self._timer:
            self._timer.cancel()
        self.job, self._timer, self._shown_at = job, None, 0.0
        self.wake(self.advance(0) if job else 0)

    def wake(self, delay: float = 0) -> None:
        if self.job and not self._timer and self._wanted():
            with suppress(RuntimeError):  # no loop, as in a script: `finish` does the work
                self._timer = asyncio.get_running_loop().call_later(delay, self._turn)

    def finish(self) -> None:
        while self.job:
            self.advance(SLICE)

    def advance(self, seconds: float) -> float:
        """Work for about so long, and return how long to wait before going on."""
        until = time.perf_counter() + seconds
        with self._guard(), one_thread():
            job, self.job = self.job, None  # a job that ends or raises stays dropped
            for wait in job or ():
                if wait or time.perf_counter() >= until:
                    self.job = job
                    return wait or BREATH
        return 0

    def _turn(self) -> None:
        self._timer = None
        if not self.job or not self._wanted():
            return
        wait = self.advance(SLICE)
        if not self.job or wait > BREATH or time.process_time() - self._shown_at > FRAME:
            self._show()
            self._shown_at = time.process_time()
        self.wake(wait)
