"""Training in float64 against PyTorch's recorded losses. tools/torch_losses.py records them."""

import json

import numpy as np
import pytest

import descentlab as dl
from torch_losses import BATCH_SIZE, CASES, EPOCHS, OUTPUT

LOSSES = json.loads(OUTPUT.read_text())["losses"]


@pytest.mark.parametrize("name", CASES)
def test_fifty_steps_give_pytorchs_losses(name):
    case = CASES[name]
    history = dl.train(case.network, case.optimizer, case.data, EPOCHS, BATCH_SIZE)
    assert len(history.batch_loss) == 50
    np.testing.assert_allclose(history.batch_loss, LOSSES[name], rtol=0, atol=1e-9)


@pytest.mark.parametrize(
    ("name", "unclipped"), [("clipped", "GradientDescent"), ("clipped Adam", "Adam")]
)
def test_clipping_had_an_effect_on_the_recorded_runs(name, unclipped):
    assert not np.allclose(LOSSES[name], LOSSES[unclipped], atol=1e-3)
