"""How training uses the cores: one thread for each piece of a large batch, and none inside BLAS.

BLAS threads spin while they wait for each other. On busy cores that makes training ten times
slower, and starves the browser. They also round float32 sums differently for each thread count.
Our threads sleep while they wait, and a batch is cut by its size alone. So a seed gives the same
run in a lab and in `dl.train`, however many cores are free.
"""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import copy_context
from functools import cache
from typing import Any

from ..core.pieces import piece_map
from .browser import in_browser

CORES = os.cpu_count() or 1
THREAD_VARIABLES = ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OMP_NUM_THREADS")
# BLAS reads these once, as it starts. Dask, for one, sets them later for its own children.
USER_CHOSE_THREADS = any(map(os.environ.get, THREAD_VARIABLES))


@cache
def _controller() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


@cache
def _pool(process: int) -> Any:
    """One for each `process`, since a fork has none of its parent's threads."""
    from concurrent.futures import ThreadPoolExecutor

    return ThreadPoolExecutor(max(CORES - 1, 1))


def _map_in_threads(function: Callable[[Any], Any], pieces: Sequence[Any]) -> Iterator[Any]:
    """Like `map`, with a piece on each core. This thread takes one too: it is already awake."""
    pool = _pool(os.getpid())
    for start in range(0, len(pieces), CORES):
        own, *others = pieces[start : start + CORES]
        # The context holds np.errstate.
        futures = [pool.submit(copy_context().run, function, piece) for piece in others]
        yield function(own)
        for piece, future in zip(others, futures, strict=True):
            # On a busy computer the other thread may not have begun. Then do not wait for it.
            yield function(piece) if future.cancel() else future.result()


@contextmanager
def training_threads() -> Iterator[None]:
    """A context or decorator. It does nothing if the environment sets BLAS's threads."""
    if USER_CHOSE_THREADS:
        yield
        return
    before = piece_map.set(map if in_browser() else _map_in_threads)
    try:
        with _controller().limit(limits=1, user_api="blas"):
            yield
    finally:
        piece_map.reset(before)
