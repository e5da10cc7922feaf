"""Long work in short slices, so that the kernel can answer a slider in between."""

import asyncio
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, suppress

from ..common.threads import one_thread

# A job yields often: None to go straight on, a number of seconds to wait, or words to show in
# place of the picture while its next, long piece runs.
Job = Iterator[float | str | None]

SLICE_SECONDS = 0.015
FRAME_SECONDS = 0.1  # of processor time: on a crowded hub, drawing must not crowd out the work
PAUSE_SECONDS = 0.0005  # the kernel takes several turns of its loop to receive one message
STATUS_SECONDS = 0.05  # time for the words to reach the browser


class Worker:
    """Runs one job at a time on the kernel's event loop.

    guard: a context around each slice, which deals with errors and interrupts
    wanted: whether to go on
    show: called when there is something new to see, and once when the job stops being wanted
    """

    def __init__(
        self,
        guard: Callable[[], AbstractContextManager[None]],
        wanted: Callable[[], bool],
        show: Callable[[], None],
    ) -> None:
        self.job: Job | None = None
        self.status = ""  # the words that the job last yielded
        self._guard, self._wanted, self._show = guard, wanted, show
        self._timer: asyncio.TimerHandle | None = None
        self._shown_at = 0.0

    def start(self, job: Job | None) -> None:
        """Drop the present job for `job`, and do its first piece at once."""
        if self._timer:
            self._timer.cancel()
        self.job, self.status, self._timer, self._shown_at = job, "", None, 0.0
        self.wake(self.advance(0) if job else 0)

    def wake(self, delay: float = 0) -> None:
        """Go on in the background after `delay` seconds, if there is a job and it is wanted."""
        if self.job and not self._timer and self._wanted():
            with suppress(RuntimeError):  # no loop, as in a script: `finish` does the work
                self._timer = asyncio.get_running_loop().call_later(delay, self._turn)

    def finish(self) -> None:
        """Do all the rest now."""
        while self.job:
            self.advance(SLICE_SECONDS)

    def advance(self, seconds: float) -> float:
        """Work for about so many `seconds`, and return how long to wait before going on."""
        until = time.perf_counter() + seconds
        with self._guard(), one_thread():
            self.status = ""
            job, self.job = self.job, None  # a job that ends or raises stays dropped
            for request in job or ():
                if isinstance(request, str):
                    self.job, self.status = job, request
                    return STATUS_SECONDS
                if request or time.perf_counter() >= until:
                    self.job = job
                    return request or PAUSE_SECONDS
        return 0

    def _turn(self) -> None:
        # An interrupt that reached the event loop would end the kernel. The guard has reported it.
        with suppress(KeyboardInterrupt), self._guard():
            self._timer = None
            if not self._wanted():
                # During a long cell every canvas seems silent. Any that is there answers this.
                self._show()
                return
            wait = self.advance(SLICE_SECONDS)
            due = time.process_time() - self._shown_at > FRAME_SECONDS
            if due or not self.job or wait > PAUSE_SECONDS:
                self._show()
                self._shown_at = time.process_time()
            self.wake(wait)
