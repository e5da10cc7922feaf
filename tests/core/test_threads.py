from dataclasses import dataclass

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import descentlab as dl
from descentlab.common.threads import THREAD_VARIABLES


@pytest.mark.parametrize(("variable", "expected"), [(None, 1), ("OPENBLAS_NUM_THREADS", 2)])
def test_training_takes_one_blas_thread_unless_the_user_chose(monkeypatch, variable, expected):
    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if "numpy" in pool["filepath"]}

    seen = []

    @dataclass(frozen=True)
    class Spy(dl.Optimizer):
        def step(self, theta, g, state, t):
            seen.append(threads())
            return theta

    for name in THREAD_VARIABLES:
        monkeypatch.delenv(name, raising=False)
    if variable:
        monkeypatch.setenv(variable, "2")
    with threadpool_limits(2):
        if threads() != {2}:
            pytest.skip("This NumPy's BLAS has no thread pool to control.")
        dl.train(dl.MLP(2, 2), Spy(), dl.load("moons"), steps=1)
        assert seen == [{expected}] and threads() == {2}
