"""Keep NumPy's matrix products on one thread.

BLAS threads spin while they wait for each other. On busy cores that makes training ten times
slower, and starves the browser. They also round float32 sums differently for each thread count, so
with one thread a seed gives the same run in a lab and in `dl.train`, however busy the machine is.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

THREAD_VARIABLES = ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OMP_NUM_THREADS")


@cache
def _controller() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


@contextmanager
def one_thread() -> Iterator[None]:
    """A context or decorator. A thread count that the user set in the environment is respected."""
    if any(map(os.environ.get, THREAD_VARIABLES)):
        yield
    else:
        with _controller().limit(limits=1, user_api="blas"):
            yield
